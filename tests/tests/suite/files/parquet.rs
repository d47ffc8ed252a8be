//! Cases in Parquet. `tests/data/parquet/make.py` wrote the files.

use gradus::analysis::Ratings;
use gradus_tests::Project;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{assert_refused, read};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/data/parquet/{name}.parquet", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[tokio::test]
async fn nested_cases_are_those_of_json_under_every_compression() {
    let cases = json!([
        {"id": "007", "turns": [{"role": "user", "text": "Say \"é\"\n"}, {"role": "bot", "text": null}],
         "source": {"page": 3, "tags": ["a", "b"]}, "grid": [[1, 2], []], "weight": 0.5, "safe": true},
        {"id": "t2", "turns": [], "source": null, "grid": [], "weight": null, "safe": false},
        {"id": "t3", "turns": [{"role": "user", "text": ""}],
         "source": {"page": -1, "tags": []}, "grid": [[3]], "weight": -2.0, "safe": true},
    ]);
    let clean = read::<Value>("cases.json", cases.to_string()).await.unwrap();
    for compression in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"] {
        let found = read::<Value>("cases.parquet", fixture(compression)).await.unwrap();
        assert_eq!((&found.values, found.identities()), (&clean.values, clean.identities()), "{compression}");
    }
}

#[tokio::test]
async fn each_type_has_its_usual_spelling() {
    let expected = json!({
        "id": "80000000-0000-0000-0000-00000000000a", "price": -0.1, "count": u64::MAX, "single": 0.1,
        "day": "2024-03-01", "local": ["2024-03-01T13:30:05"], "utc": "2024-03-01T13:30:05Z", "level": "easy",
        "scores": {"1": "one"}, "image": [137, 80], "nothing": null,
    });
    assert_eq!(read::<Value>("cases.parquet", fixture("types")).await.unwrap().values, [expected]);

    #[derive(Clone, Deserialize)]
    struct Priced {
        price: String,
    }
    assert_eq!(read::<Priced>("cases.parquet", fixture("types")).await.unwrap().values[0].price, "-0.10");
}

#[tokio::test]
async fn a_damaged_file_is_an_error() {
    let whole = fixture("snappy");
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    for bytes in [&b""[..], pointer, &whole[..whole.len() / 2], &whole[whole.len() / 2..]] {
        assert_refused("cases.parquet", bytes, "this is not a readable Parquet file").await;
    }
    let (project, mut random, mut refusals) = (Project::default(), fastrand::Rng::with_seed(5), 0);
    for _ in 0..400 {
        let mut bytes = fixture(["none", "snappy", "types"][random.usize(..3)]);
        let position = random.usize(..bytes.len());
        bytes[position] = random.u8(..);
        if let Err(error) = Ratings::read(project.write("damaged.parquet", bytes)) {
            assert!(error.to_string().contains("damaged.parquet: "), "{error}");
            refusals += 1;
        }
    }
    assert!(refusals > 100, "only {refusals} were refused");
}
