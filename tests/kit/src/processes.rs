//! Looking at a sandbox's processes through /proc.

use std::path::Path;

/// The living processes whose command line or folder is inside `root`.
pub fn inside(root: &Path) -> Vec<u32> {
    let pids = std::fs::read_dir("/proc")
        .expect("the tests need /proc")
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let root = root.to_str().unwrap();
    let works_inside = |pid: &u32| {
        std::fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|folder| folder.to_string_lossy().starts_with(root))
    };
    pids.filter(|pid| works_inside(pid) || command_line(*pid).contains(root)).collect()
}

pub fn command_line(pid: u32) -> String {
    String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()).replace('\0', " ")
}

/// A zombie is not alive.
pub fn is_alive(pid: u32) -> bool {
    !command_line(pid).is_empty()
}

pub fn signal(pid: u32, signal: i32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(pid as i32, signal) };
}

/// A field of /proc/PID/status, such as `VmHWM`, in MB.
pub fn megabytes(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.split_once(&format!("{field}:"))?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// The time that all its threads have spent on a core.
pub fn cpu_ms(pid: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let nanoseconds = |stat: String| stat.split(' ').next()?.parse::<f64>().ok();
    threads
        .filter_map(|thread| nanoseconds(std::fs::read_to_string(thread.path().join("schedstat")).ok()?))
        .sum::<f64>()
        / 1e6
}
