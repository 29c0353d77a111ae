//! Files that are not plain text, through the real gzip, zstd, xz, bzip2, pandoc and pdftotext.

use crate::large_input::{CAUSE, log};
use crate::sandbox;
use qq_kit::{Reply, Request, Sandbox, wait_until};

/// A valid PDF with one line of text on each page.
pub fn pdf(pages: usize, text: impl Fn(usize) -> String) -> Vec<u8> {
    let kids: String = (0..pages).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_string(),
        format!("<< /Type /Pages /Count {pages} /Kids [{kids}] /MediaBox [0 0 600 800] >>"),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
    ];
    for page in 0..pages {
        let drawing = format!("BT /F 9 Tf 20 700 Td ({}) Tj ET", text(page + 1));
        let resources = "/Resources << /Font << /F 3 0 R >> >>";
        objects.push(format!("<< /Type /Page /Parent 2 0 R {resources} /Contents {} 0 R >>", 5 + 2 * page));
        objects.push(format!("<< /Length {} >>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let mut file = "%PDF-1.4\n".to_string();
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let trailer = format!("trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len());
    (file + &table + &trailer).into_bytes()
}

fn clause(page: usize) -> String {
    format!("Clause {page} says that the notice period is {} days.", page * 10)
}

fn has_pdf(request: &Request) -> bool {
    request.blocks().iter().any(|block| block["type"] == "document")
}

/// Leaves qq none of the outside programs.
fn without_programs(qq: &Sandbox, script: &str) -> qq_kit::Outcome {
    qq.bash(&format!("PATH={} {script}", qq.path("bin").display())).run()
}

#[test]
fn a_packed_file_is_read_as_what_it_holds() {
    let qq = sandbox();
    qq.write("work/app.log", log());
    for (program, ending) in [("gzip", "gz"), ("zstd", "zst"), ("xz", "xz"), ("bzip2", "bz2")] {
        let script =
            format!("{program} -1 -c app.log > ./-d.{ending} && qq -f ./-d.{ending} why && cat ./-d.{ending} | qq why");
        qq.bash(&script).run().exits(0).says("digest");
    }
    assert_eq!(qq.api.count(), 8);
    assert!(qq.api.requests().iter().all(|request| request.mentions(&format!("7001: {CAUSE}"))));
}

#[test]
fn packed_records_and_listed_files_are_read_too() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |record| record.contains("two").into()));
    qq.bash("printf 'one\\ntwo\\n' | gzip | tee n.gz | qq --each 'is it 2?'").run().prints("false\ntrue\n");
    qq.bash("echo n.gz | qq --files 'has it 2?'").run().prints("n.gz\ttrue\n");
}

#[test]
fn a_folder_of_logs_takes_the_packed_ones_and_names_what_it_skips() {
    let qq = sandbox();
    qq.write("work/logs/app.log", log().replace(CAUSE, "fine"));
    qq.write("work/logs/app.log.1", log());
    qq.write("work/logs/payroll.csv", "name,pay\nann,123456\n");
    qq.bash("gzip logs/app.log.1 logs/payroll.csv; qq 'what went wrong?' logs").run().exits(0).says("payroll.csv.gz");
    let request = qq.api.last();
    assert!(request.mentions("== logs/app.log.1.gz\n") && request.mentions(&format!("7001: {CAUSE}")));
    assert!(request.mentions("payroll.csv.gz") && !request.mentions("123456"));
}

#[test]
fn what_cannot_be_unpacked_whole_gives_no_answer() {
    let qq = sandbox();
    qq.write("work/app.log", log());
    qq.bash("gzip -c app.log | head -c 20000 | qq why").run().fails(11, "gzip failed").says("unexpected end");
    qq.bash("tar cz app.log | qq why").run().fails(11, "archive of several files");
    qq.bash("python3 -m zipfile -c a.zip app.log; qq why < a.zip").run().fails(11, "archive of several files");
    qq.bash("head -c 300M /dev/zero | zstd | qq why").run().fails(11, "unpacked, it is more than 256");
    qq.bash("gzip -k app.log; qq --if 'is it fine?' < app.log.gz").run().fails(11, "converts nothing");
    without_programs(&qq, "qq why < app.log.gz").fails(11, "needs `gzip`");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn a_program_that_hangs_is_ended_and_one_in_the_folder_is_never_run() {
    let qq = sandbox();
    qq.bash("echo text | gzip > a.gz").run().exits(0);
    qq.script("work/gzip", "echo planted");
    qq.bash("PATH=.::$PATH qq why < a.gz").run().exits(0);
    assert_eq!(qq.api.last().contents(), ["text\n"]);

    let pid_file = qq.path("pid");
    qq.script("bin/gzip", &format!("echo $$ > {}; echo partial; exec sleep 600", pid_file.display()));
    qq.bash("qq --timeout 1s why < a.gz").run().fails(10, "gzip did not end");
    let pid = std::fs::read_to_string(pid_file).unwrap();
    wait_until("it has ended", || !std::path::Path::new("/proc").join(pid.trim()).exists());
    assert_eq!(qq.api.count(), 1);
}

#[test]
fn a_document_is_read_through_pandoc_with_its_secrets_hidden() {
    let qq = sandbox();
    qq.write("work/a.md", "% Terms\n\n# Notice\n\nThe period is 90 days.\n\nDB_PASSWORD=Kq92_tr0*ub4dorA\n\n|user|password|\n|-|-|\n|ann|swordfish|\n");
    for ending in ["docx", "odt", "epub"] {
        qq.bash(&format!("pandoc a.md -o a.{ending} && qq 'how long?' a.{ending}")).run().exits(0);
        let request = qq.api.last();
        assert!(request.mentions("# Notice") && request.mentions("The period is 90 days."), "{}", request.text());
        assert!(request.mentions("| user") && request.mentions("| ann"), "{}", request.text());
        assert!(!["Kq92", "ub4dorA", "swordfish"].iter().any(|secret| request.mentions(secret)), "{}", request.text());
    }
    assert!(!qq.api.last().mentions("comments"));
    qq.write("work/b.md", r#"[Make it 60]{.comment-start id="0" author="A"}90 days[]{.comment-end id="0"}"#);
    qq.bash("pandoc b.md -o b.docx && qq 'how long?' b.docx").run().exits(0);
    assert!(qq.api.last().mentions("comments are left out") && qq.api.last().mentions("90 days"));
    without_programs(&qq, "qq 'how long?' a.docx").fails(11, "needs `pandoc`");
    qq.bash("head -c 3000 a.docx | qq why").run().exits(11);
    assert_eq!(qq.api.count(), 4);
}

#[test]
fn a_long_pdf_is_its_text_until_all_of_it_is_wanted() {
    let qq = sandbox();
    qq.write("work/long.pdf", pdf(21, clause));
    qq.api.script([Reply::text("@qq read-all"), Reply::text("done")]);
    let envelope = qq.qq(&["--json", "how long?", "long.pdf"]).run().exits(0).says("without its pictures").json();
    assert_eq!(envelope["coverage"], "text");
    let requests = qq.api.requests();
    assert!(requests[0].mentions(&format!("[page 7]\n{}", clause(7))) && requests[0].mentions("pictures"));
    assert_eq!(requests.iter().map(has_pdf).collect::<Vec<_>>(), [false, true]);

    qq.qq(&["-r", "summarize", "-f", "long.pdf"]).run().exits(0);
    assert!(has_pdf(&qq.api.last()));
    without_programs(&qq, "qq 'how long?' long.pdf").exits(0).says_only("pdftotext");
    assert!(has_pdf(&qq.api.last()));
}

#[test]
fn a_pdf_whose_text_holds_a_secret_is_never_sent_itself() {
    let qq = sandbox();
    qq.write(
        "work/long.pdf",
        pdf(21, |page| if page == 9 { "DB_PASSWORD=Kq92tr0ub4dorA".into() } else { clause(page) }),
    );
    qq.api.script([Reply::text("@qq read-all")]);
    qq.qq(&["how long?", "long.pdf"]).run().exits(0);
    qq.qq(&["-r", "summarize", "-f", "long.pdf"]).run().exits(0);
    assert_eq!(qq.api.count(), 3);
    assert!(qq.api.requests().iter().all(|request| !has_pdf(request) && !request.mentions("Kq92")));
}

#[test]
fn a_short_or_scanned_pdf_goes_as_it_is_whatever_stands_before_its_header() {
    let qq = sandbox();
    for before in ["", "\n", "\u{feff}"] {
        for pdf in [pdf(20, clause), pdf(30, |page| page.to_string())] {
            qq.qq(&["what is this?"]).stdin([before.as_bytes(), &pdf].concat()).run().exits(0).is_quiet();
            assert!(has_pdf(&qq.api.last()), "{before:?}");
        }
    }
}
