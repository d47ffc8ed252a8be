//! A mock model server on loopback.

use std::collections::HashMap;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use gradus::model::Client;

use crate::{Received, Reply};

/// An HTTP server on its own threads, so that any test can use it. Dropping it closes its port.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
}

struct Shared {
    answer: Box<dyn Fn(&Received) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Received>>,
    connections: Mutex<HashMap<usize, Arc<TcpStream>>>,
    answering: AtomicUsize,
    most_at_once: AtomicUsize,
    closing: AtomicBool,
}

impl Server {
    /// Starts a server that gives each request the reply that `answer` makes of it.
    pub fn start(answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
        let address = listener.local_addr().expect("a bound socket has an address");
        let shared = Arc::new(Shared {
            answer: Box::new(answer),
            requests: Mutex::default(),
            connections: Mutex::default(),
            answering: AtomicUsize::new(0),
            most_at_once: AtomicUsize::new(0),
            closing: AtomicBool::new(false),
        });
        let for_acceptor = Arc::clone(&shared);
        Self { address, shared, acceptor: Some(thread::spawn(move || for_acceptor.accept(&listener))) }
    }

    /// Starts a server that gives these replies in order, and then the last one again and again.
    pub fn replying(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies: Vec<Reply> = replies.into_iter().collect();
        Self::start(move |request| replies[request.index.min(replies.len() - 1)].clone())
    }

    /// The base URL, which ends in `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// A client for `openai:mock` on this server, which takes nothing from the environment.
    pub fn client(&self) -> Client {
        Client::new("openai:mock").expect("the name is well formed").base_url(self.url()).api_key("")
    }

    /// The requests received so far, in order.
    pub fn requests(&self) -> Vec<Received> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The most requests that were ever waiting for a reply at one time.
    pub fn most_at_once(&self) -> usize {
        self.shared.most_at_once.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.closing.store(true, SeqCst);
        // One last connection wakes the acceptor.
        if let (Ok(_), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
        for stream in self.shared.connections.lock().unwrap().values() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

impl Shared {
    fn accept(self: Arc<Self>, listener: &TcpListener) {
        let streams = listener.incoming().take_while(|_| !self.closing.load(SeqCst)).flatten();
        for (connection, stream) in streams.map(Arc::new).enumerate() {
            self.connections.lock().unwrap().insert(connection, Arc::clone(&stream));
            let shared = Arc::clone(&self);
            thread::spawn(move || {
                let _ = shared.serve(&stream, connection);
                shared.connections.lock().unwrap().remove(&connection);
            });
        }
    }

    fn serve(&self, stream: &TcpStream, connection: usize) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let mut request = Received::read(&mut reader, connection)?;
            {
                let mut requests = self.requests.lock().unwrap();
                request.index = requests.len();
                requests.push(request.clone());
            }
            self.most_at_once.fetch_max(self.answering.fetch_add(1, SeqCst) + 1, SeqCst);
            // A failed assertion in the closure should end the test, not leave its client waiting.
            let reply = catch_unwind(AssertUnwindSafe(|| (self.answer)(&request)))
                .unwrap_or_else(|_| Reply::error(501, "panic", "the mock server's closure panicked"));
            thread::sleep(reply.delay);
            self.answering.fetch_sub(1, SeqCst);
            reply.write(stream)?;
        }
    }
}
