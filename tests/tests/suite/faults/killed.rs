//! A run that is ended from outside, and run again.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// A shell starts a background job with Ctrl-C ignored, and its children inherit that.
fn interruptible() -> Command {
    let mut command = Command::new("/usr/bin/env");
    command.args(cfg!(target_os = "linux").then_some("--default-signal=INT")).arg(this_binary());
    command
}

/// Sends the signal `delay` after the request with this index arrives. Gives the number of calls paid for twice.
async fn end_and_rerun(signal: Signal, moment: usize, delay: Duration, clean: &Results) -> usize {
    let (project, (arrived, arrival)) = (Project::default(), mpsc::channel());
    let server = Server::start(move |request| {
        if request.index == moment {
            arrived.send(()).unwrap();
        }
        answer(request).delay(Duration::from_millis(2))
    });
    let mut child = as_child(&mut interruptible(), &project, &server).stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    let reached = arrival.recv_timeout(Duration::from_secs(120));
    std::thread::sleep(delay);
    kill_process(Pid::from_child(&child), signal).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((reached, output.status.signal()), (Ok(()), Some(signal.as_raw())), "{output:?}");
    let before = server.requests();

    for mode in [Mode::Record, Mode::Replay] {
        let again = project.run_in(mode, study(server.client())).await.unwrap();
        assert_eq!(findings(&again), findings(clean), "after request {moment}");
    }
    let mut times: HashMap<String, usize> = HashMap::new();
    server.requests().iter().for_each(|request| *times.entry(request.prompt()).or_default() += 1);
    // Once the judge has been shown an output, the call that made it is no longer in flight.
    for prompt in before.iter().map(Received::prompt) {
        assert!(times.get(tagged(&prompt, "answer")).is_none_or(|times| *times == 1), "{prompt}");
    }
    let twice = times.values().sum::<usize>() - CALLS;
    assert!(times.len() == CALLS && twice <= AT_ONCE, "{twice} calls paid twice after request {moment}");
    twice
}

async fn at_twenty_moments(signal: Signal, seed: u64) {
    let (clean, mut random, mut twice) = (clean_run().await, fastrand::Rng::with_seed(seed), Vec::new());
    for round in 0..20 {
        // The store is made just after the first request, and the recording written just after the last.
        let moment = [0, CALLS - 1].get(round % 5).copied().unwrap_or_else(|| random.usize(..CALLS));
        twice.push(end_and_rerun(signal, moment, Duration::from_micros(random.u64(..12_000)), &clean).await);
    }
    println!("calls paid for twice: {twice:?}");
}

#[tokio::test]
async fn after_kill_9_only_the_calls_in_flight_are_paid_for_again() {
    at_twenty_moments(Signal::KILL, 9).await;
}

#[tokio::test]
async fn after_ctrl_c_only_the_calls_in_flight_are_paid_for_again() {
    at_twenty_moments(Signal::INT, 2).await;
}
