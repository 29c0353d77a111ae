//! The workspace, worktree, branch and HEAD of a folder, read without running git.

use crate::environment::digest;
use gix_ref::{Target, file::Store};
use serde::Serialize;
use std::path::Path;

pub const MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The top of the worktree or, outside a repository, the folder.
    pub root: String,
    /// `main`, or a linked worktree's name. `None` outside a repository.
    pub worktree: Option<String>,
    /// `None` when HEAD is detached, or in a reftable repository, whose refs qq cannot read.
    pub branch: Option<String>,
    pub head: Option<String>,
    pub main_branch: Option<String>,
    pub main_tip: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

impl Place {
    pub fn here() -> Self {
        Self::of(&std::env::current_dir().unwrap_or_default())
    }

    pub fn of(folder: &Path) -> Self {
        Self::in_repository(folder).unwrap_or_else(|| Self { root: folder.to_string_lossy().into(), ..Self::default() })
    }

    fn in_repository(folder: &Path) -> Option<Self> {
        let (git_dir, root) = gix_discover::upwards(folder).ok()?.0.into_repository_and_work_tree_directories();
        let root = root?.canonicalize().ok()?;
        let common = gix_discover::path::from_plain_file(&git_dir.join("commondir"))
            .and_then(Result::ok)
            .map(|path| git_dir.join(path));
        let config = std::fs::read(common.as_ref().unwrap_or(&git_dir).join("config")).unwrap_or_default();
        let is_sha256 =
            String::from_utf8_lossy(&config).lines().any(|line| line.replace(' ', "").trim() == "objectformat=sha256");
        let hash = if is_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 };
        let (worktree, refs) = match common {
            Some(common) => (
                format!("worktrees/{}", git_dir.file_name()?.to_string_lossy()),
                Store::for_linked_worktree(git_dir, common, hash),
            ),
            None => ("main".into(), Store::at(git_dir, hash)),
        };
        let branch = pointee(&refs, "HEAD", "refs/heads/").filter(|name| name != ".invalid");
        let default = pointee(&refs, "refs/remotes/origin/HEAD", "refs/remotes/origin/");
        let main = default.iter().map(String::as_str).chain(MAIN_BRANCHES).find_map(|name| {
            let local = commit(&refs, &format!("refs/heads/{name}")).map(|tip| (name.to_string(), tip));
            local.or_else(|| Some((format!("origin/{name}"), commit(&refs, &format!("refs/remotes/origin/{name}"))?)))
        });
        let (main_branch, main_tip) = main.unzip();
        let head = commit(&refs, "HEAD");
        Some(Self {
            root: root.to_string_lossy().into(),
            worktree: Some(worktree),
            branch,
            head,
            main_branch,
            main_tip,
        })
    }

    pub fn key(&self) -> String {
        let parts = [Some(&self.root), self.worktree.as_ref(), self.branch.as_ref(), self.head.as_ref()];
        digest(parts.map(|part| part.map_or("", String::as_str))).to_hex()[..16].into()
    }

    /// How far an exchange from `earlier` is from here.
    pub fn risk(&self, earlier: &Place) -> Risk {
        let refs_unknown = self.worktree.is_some() && self.branch.is_none() && self.head.is_none();
        // Two detached commits may be on unrelated lines of work.
        let detached_elsewhere = self.branch.is_none() && self.head != earlier.head;
        if (&self.root, &self.branch) != (&earlier.root, &earlier.branch) || detached_elsewhere {
            Risk::High
        } else if self.head != earlier.head || refs_unknown {
            Risk::Medium
        } else {
            Risk::Low
        }
    }
}

fn target(refs: &Store, name: &str) -> Option<Target> {
    // Most refs are loose, and looking there first spares opening packed-refs.
    let loose = refs.try_find_loose(name).ok()?.map(|found| found.target);
    loose.or_else(|| Some(refs.try_find(name).ok()??.target))
}

fn pointee(refs: &Store, name: &str, prefix: &str) -> Option<String> {
    let Target::Symbolic(full_name) = refs.try_find_loose(name).ok()??.target else { return None };
    full_name.as_bstr().to_string().strip_prefix(prefix).map(Into::into)
}

/// Follows symbolic refs five deep, as git does.
fn commit(refs: &Store, name: &str) -> Option<String> {
    let mut name = name.to_string();
    for _ in 0..5 {
        match target(refs, &name)? {
            Target::Object(id) => return Some(id.to_string()),
            Target::Symbolic(next) => name = next.as_bstr().to_string(),
        }
    }
    None
}
