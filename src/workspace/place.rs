//! The workspace, worktree, branch and HEAD of a folder. Usually git is not started for them.

use super::git;
use super::refs::{self, Refs};
use crate::environment::Environment;
use crate::fingerprint::hash_parts;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where a question is asked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The top of the worktree or, outside a repository, the folder.
    pub root: String,
    /// `main`, or `worktrees/` and a linked worktree's name. If only `GIT_DIR` leads to the repository, it is the
    /// absolute path of that folder. `None` outside a repository.
    pub worktree: Option<String>,
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    pub head: Option<String>,
    pub main_branch: Option<String>,
    pub main_tip: Option<String>,
}

/// How likely it is that an earlier exchange was about other code.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

/// The two folders of a worktree, without links in their paths.
#[derive(PartialEq)]
struct Location {
    git_folder: PathBuf,
    root: PathBuf,
}

impl Place {
    /// The place of the current folder, as git would see it.
    pub fn here(env: &Environment) -> Self {
        Self::seen_from(&std::env::current_dir().unwrap_or_default(), env)
    }

    fn seen_from(folder: &Path, env: &Environment) -> Self {
        let place = if git::LOCATION_VARIABLES.iter().any(|name| env.get(name).is_some()) {
            Location::named_by(env, folder).map(|location| Self::at_named(&location))
        } else {
            let found = Location::around(folder).filter(|location| !is_past_a_ceiling(&location.root, folder, env));
            found.map(|location| Self::at(&location))
        };
        place.unwrap_or_else(|| Self::outside_git(folder))
    }

    /// The place of any folder, whatever the environment says.
    pub fn of(folder: &Path) -> Self {
        Location::around(folder).map_or_else(|| Self::outside_git(folder), |location| Self::at(&location))
    }

    /// The same worktree, as it is now.
    pub fn read_again(&self) -> Self {
        match self.named_git_folder() {
            Some(git_folder) => Self::at_named(&Location { git_folder: git_folder.into(), root: (&self.root).into() }),
            None => Self::of(Path::new(&self.root)),
        }
    }

    /// For a linked worktree, the top of the one that holds the repository.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let git_folder = Location::around(Path::new(&self.root))?.git_folder;
        let worktrees = git_folder.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
        Some(worktrees.parent()?.parent()?.into())
    }

    fn outside_git(folder: &Path) -> Self {
        Self { root: folder.to_string_lossy().into(), ..Self::default() }
    }

    fn at(location: &Location) -> Self {
        let refs = Refs::open(&location.git_folder);
        let main = refs.main_name().and_then(|name| refs.local(&name).or_else(|| refs.on_origin(&name)));
        Self {
            root: location.root.to_string_lossy().into(),
            worktree: Some(location.worktree_name()),
            branch: refs.current_branch(),
            head: refs.commit("HEAD"),
            main_branch: main.as_ref().map(|main| main.name.clone()),
            main_tip: main.map(|main| main.tip),
        }
    }

    /// Several repositories can share one root, as those for dotfiles do, so the git folder tells them apart.
    fn at_named(location: &Location) -> Self {
        let mut place = Self::at(location);
        if Location::around(&location.root).as_ref() != Some(location) {
            place.worktree = Some(location.git_folder.to_string_lossy().into());
        }
        place
    }

    fn named_git_folder(&self) -> Option<&Path> {
        self.worktree.as_deref().map(Path::new).filter(|path| path.is_absolute())
    }

    /// git, for this worktree.
    pub(super) fn git(&self) -> Command {
        let mut git = git::command(Path::new(&self.root));
        if let Some(git_folder) = self.named_git_folder() {
            git.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", &self.root);
        }
        git
    }

    pub(super) fn refs(&self) -> Option<Refs> {
        match self.named_git_folder() {
            Some(git_folder) => Some(Refs::open(git_folder)),
            None => Some(Refs::open(&Location::around(Path::new(&self.root))?.git_folder)),
        }
    }

    pub fn key(&self) -> String {
        let parts = [Some(&self.root), self.worktree.as_ref(), self.branch.as_ref(), self.head.as_ref()];
        hash_parts(parts.map(|part| part.map_or("", String::as_str))).to_hex()[..16].into()
    }

    /// How far an exchange from `earlier` is from here.
    pub fn risk(&self, earlier: &Place) -> Risk {
        let same_worktree = self.root == earlier.root && self.worktree == earlier.worktree;
        let head_moved = self.head != earlier.head;
        // Two detached commits may be on unrelated lines of work.
        let same_branch = self.branch == earlier.branch && (self.branch.is_some() || !head_moved);
        let refs_unknown = self.worktree.is_some() && self.branch.is_none() && self.head.is_none();
        if !same_worktree || !same_branch {
            Risk::High
        } else if head_moved || refs_unknown {
            Risk::Medium
        } else {
            Risk::Low
        }
    }
}

/// git does not go up into a ceiling. The library's own option for this goes one folder further.
fn is_past_a_ceiling(root: &Path, start: &Path, env: &Environment) -> bool {
    let listed = std::env::split_paths(env.get("GIT_CEILING_DIRECTORIES").unwrap_or_default());
    let mut ceilings = listed.filter(|path| path.is_absolute()).filter_map(|path| path.canonicalize().ok());
    ceilings.any(|ceiling| start != ceiling && start.starts_with(&ceiling) && ceiling.starts_with(root))
}

impl Location {
    /// Looks in the folder and above it.
    fn around(folder: &Path) -> Option<Self> {
        let (found, _) = gix_discover::upwards(folder).ok()?;
        let (git_folder, root) = found.into_repository_and_work_tree_directories();
        Some(Self { git_folder: git_folder.canonicalize().ok()?, root: root?.canonicalize().ok()? })
    }

    /// What the variables mean depends on `core.bare` and `core.worktree` too, so git is asked.
    fn named_by(env: &Environment, folder: &Path) -> Option<Self> {
        let mut git = git::command(folder);
        git.envs(git::LOCATION_VARIABLES.iter().filter_map(|name| Some((name, env.get(name)?))));
        let printed = git::line(git.args(["rev-parse", "--absolute-git-dir", "--show-toplevel"]))?;
        let (git_folder, root) = printed.split_once('\n')?;
        Some(Self { git_folder: git_folder.into(), root: root.into() })
    }

    fn worktree_name(&self) -> String {
        match (refs::shared_folder(&self.git_folder), self.git_folder.file_name()) {
            (Some(_), Some(name)) => format!("worktrees/{}", name.to_string_lossy()),
            _ => "main".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::test_folder::TestFolder;

    fn seen_with(folder: &TestFolder, from: &str, variables: &[(&str, &str)]) -> Place {
        let mut env = Environment::read();
        env.variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Place::seen_from(&folder.path(from), &env)
    }

    #[test]
    fn every_ref_format_gives_what_git_gives() {
        for options in ["", "--object-format=sha256", "--ref-format=reftable"] {
            let folder = TestFolder::new();
            if !folder.succeeds(&format!("git init -q -b trunk {options}")) {
                assert!(options.contains("reftable"), "only that needs git 2.45");
                continue;
            }
            assert_eq!(folder.place().branch.as_deref(), Some("trunk"));
            folder.run("git commit -qm one --allow-empty; git worktree add -q -b a/b side; git pack-refs --all");
            folder.run("git -C side commit -qm two --allow-empty");
            let expected = Place {
                root: folder.path("side").to_string_lossy().into(),
                worktree: Some("worktrees/side".into()),
                branch: Some("a/b".into()),
                head: Some(folder.run("git rev-parse a/b")),
                main_branch: Some("trunk".into()),
                main_tip: Some(folder.run("git rev-parse trunk")),
            };
            assert_eq!(Place::of(&folder.path("side")), expected, "{options}");
            folder.run("git -C side switch -q --detach");
            assert_eq!(expected.read_again(), Place { branch: None, ..expected });
        }
    }

    #[test]
    fn origin_says_which_branch_is_the_main_one() {
        let folder = TestFolder::repository();
        let main_after = |script: &str| {
            folder.run(script);
            folder.place().main_branch.unwrap()
        };
        assert_eq!(main_after("git branch master"), "main");
        assert_eq!(main_after("git update-ref refs/remotes/origin/master HEAD"), "master");
        assert_eq!(main_after("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev"), "master");
        assert_eq!(main_after("git update-ref refs/remotes/origin/dev HEAD"), "origin/dev");
    }

    #[test]
    fn the_variables_of_git_choose_the_repository() {
        let folder = TestFolder::repository();
        folder.run("mkdir sub; git clone -q --bare . dots.git; git -C dots.git symbolic-ref HEAD refs/heads/dots");
        assert_eq!(seen_with(&folder, "sub", &[("GIT_DIR", "../.git"), ("GIT_WORK_TREE", "..")]), folder.place());

        let dots = seen_with(&folder, "sub", &[("GIT_DIR", "../dots.git"), ("GIT_WORK_TREE", "..")]);
        assert_eq!(dots.branch.as_deref(), Some("dots"));
        assert_eq!(dots.root, folder.place().root);
        assert_eq!(dots.read_again(), dots);
        assert_eq!(Place { branch: Some("main".into()), ..dots }.risk(&folder.place()), Risk::High);

        assert_eq!(seen_with(&folder, "sub", &[("GIT_DIR", "nowhere")]).worktree, None);
        assert_eq!(seen_with(&folder, "sub", &[("GIT_CEILING_DIRECTORIES", &folder.place().root)]).worktree, None);
    }
}
