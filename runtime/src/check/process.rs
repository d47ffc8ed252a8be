//! Running a program within limits, and leaving nothing of it running.

use std::io::{self, PipeReader, Read};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);
/// How long the output may stay open once the group has been ended.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) time: Duration,
    pub(super) output: usize,
}

pub(super) enum Ending {
    Exited(ExitStatus),
    OutOfTime,
    TooMuchOutput,
    OutputLeftOpen,
}

/// How the program ended, and what it printed on both streams.
pub(super) fn supervise(mut command: Command, limits: Limits) -> io::Result<(Ending, Vec<u8>)> {
    let (reader, writer) = io::pipe()?;
    let chunks = read_aside(reader)?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let mut group = Group::start(command)?;
    let (started, mut output) = (Instant::now(), Vec::new());
    let mut exited: Option<(ExitStatus, Instant)> = None;
    let ending = loop {
        match (chunks.recv_timeout(POLL), exited) {
            (Ok(chunk), _) => output.extend(chunk?),
            (Err(RecvTimeoutError::Timeout), _) => {}
            (Err(RecvTimeoutError::Disconnected), Some((status, _))) => break Ending::Exited(status),
            (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(POLL),
        }
        match exited {
            _ if output.len() > limits.output => break Ending::TooMuchOutput,
            Some((_, at)) if at.elapsed() > GRACE => break Ending::OutputLeftOpen,
            Some(_) => {}
            None if group.leader_has_exited()? => exited = Some((group.end()?, Instant::now())),
            None if started.elapsed() > limits.time => break Ending::OutOfTime,
            None => {}
        }
    };
    Ok((ending, output))
}

/// The thread is never joined, since a process that has left the group can hold the pipe open for ever.
fn read_aside(mut reader: PipeReader) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let (sender, chunks) = mpsc::sync_channel(4);
    thread::Builder::new().name("gradus-check-output".into()).spawn(move || {
        let mut buffer = [0; 16 * 1024];
        loop {
            let chunk = match reader.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| buffer[..length].to_vec()),
            };
            if sender.send(chunk).is_err() {
                return;
            }
        }
    })?;
    Ok(chunks)
}

/// A program and, on Unix, every process that it starts. Dropping it ends them.
struct Group {
    leader: Child,
    ended: bool,
}

impl Group {
    /// Consumes the command, whose ends of the pipe would otherwise keep the output open.
    fn start(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { leader: command.spawn()?, ended: false })
    }

    /// Leaves the leader unreaped, so that the group's id cannot pass to a stranger before it is signalled.
    #[cfg(any(target_os = "linux", target_os = "macos", target_os = "freebsd"))]
    fn leader_has_exited(&mut self) -> io::Result<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.leader)), options)?.is_some())
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos", target_os = "freebsd")))]
    fn leader_has_exited(&mut self) -> io::Result<bool> {
        Ok(self.leader.try_wait()?.is_some())
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.ended, true) {
            // Both fail when there is nothing left to end.
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.leader),
                rustix::process::Signal::KILL,
            );
            let _ = self.leader.kill();
        }
        self.leader.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
