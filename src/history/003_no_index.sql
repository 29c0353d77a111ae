-- A search reads the exchanges themselves. `secure_delete` zeroes the pages of the index as they are freed.
DROP TABLE words;
DROP TABLE postings;
