//! An error gives the fault behind it, and stays easy to pass around.

use std::error::Error as _;
use std::panic::{RefUnwindSafe, UnwindSafe};

use gradus::model::Schema;
use gradus_tests::{Project, Reply, Server};

use crate::outages::apologising;

fn passed_around<T: Clone + Eq + Send + Sync + UnwindSafe + RefUnwindSafe + Unpin>(value: &T) -> T {
    value.clone()
}

#[tokio::test]
async fn a_fault_of_json_the_disk_or_the_store_is_the_source() {
    let error = Schema::new("cut", "{").unwrap_err();
    assert!(passed_around(&error).source().unwrap().is::<serde_json::Error>());
    assert_eq!(error, Schema::new("cut", "{").unwrap_err());

    let (server, project) = (Server::replying([Reply::chat("hi")]), Project::default());
    project.write(".gradus/calls.sqlite", "not a database".repeat(99));
    let error = project.run(apologising(server.client())).await.unwrap_err();
    assert!(error.source().unwrap().to_string().contains("not a database"), "{error}");

    let project = Project::default();
    project.write(".gradus", "a file, and no folder");
    let error = project.run(apologising(server.client())).await.unwrap_err();
    assert!(error.source().unwrap().is::<std::io::Error>(), "{error}");
}
