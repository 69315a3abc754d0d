//! What recorded Helm output cannot show: limits, stand-ins, and results that differ on each run.
//! The chart crate's conformance test has the recorded cases of every family.

use permatrix_value::{Data, Helm, Map, MapKind, Str, Value};
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};

use crate::crypto::der;
use crate::error::{Error, Result};
use crate::format::display;
use crate::function::Env;
use crate::lookup::{lookup, method};
use crate::semver::{Constraint, Version};

const REAL: Env = Env { helm: Helm::V4, stand_ins: false };
const STAND_INS: Env = Env { helm: Helm::V4, stand_ins: true };

macro_rules! call {
    ($env:expr, $name:expr $(, $argument:expr)*) => {
        (lookup($name, Helm::V4).unwrap().call)(&$env, &[$(Value::from($argument)),*])
    };
}

fn int(number: i64) -> Value {
    Value::int(number)
}

fn text(result: Result<Value>) -> String {
    display(&result.unwrap()).to_string()
}

fn field(record: &Value, name: &str) -> Str {
    let Data::Record(record) = &record.data else { panic!("not a record") };
    display(record.field(name.as_bytes()).unwrap())
}

#[test]
fn huge_results_are_refused() {
    let megabyte = Str::from("a".repeat(1 << 20));
    let doubled = |value: Value, _| Value::from(vec![value.clone(), value]);
    let bomb = || (0..60).fold(Value::from(megabyte.clone()), doubled);
    let tiny_bomb = || (0..60).fold(int(1), doubled);
    let results = [
        call!(REAL, "repeat", int(i64::MAX), "ab"),
        call!(REAL, "nindent", int(1 << 20), "\n".repeat(100)),
        call!(REAL, "until", int(i64::MAX)),
        call!(REAL, "seq", int(i64::MIN), int(0)),
        call!(REAL, "randAlpha", int(1 << 40)),
        call!(REAL, "randBytes", int(1 << 40)),
        call!(REAL, "replace", "", megabyte.clone(), "a".repeat(100)),
        call!(REAL, "wrapWith", int(1), megabyte.clone(), "a".repeat(100)),
        call!(REAL, "regexReplaceAll", "a", "a".repeat(100), megabyte.clone()),
        call!(REAL, "regexMatch", "((a{1000}){1000}){1000}", "a"),
        call!(REAL, "printf", "%[1]*[1]d".repeat(100), int(1_000_000)),
        call!(REAL, "fromJson", "[".repeat(100_000)),
        call!(REAL, "toString", bomb()),
        call!(REAL, "deepEqual", tiny_bomb(), tiny_bomb()),
    ];
    for (position, result) in results.iter().enumerate() {
        let named = matches!(result, Err(Error::Limit(message)) if message.contains("limit"));
        assert!(named, "call {position}");
    }
}

#[test]
fn arguments_of_the_wrong_type_or_number_are_errors() {
    assert!(call!(REAL, "trunc", "a", "b").is_err());
    assert!(call!(REAL, "trunc", int(1)).is_err());
    assert!(call!(REAL, "unixEpoch", int(1)).is_err());
}

#[test]
fn helm_3_lacks_two_functions() {
    for name in ["mustToYaml", "mustToToml"] {
        assert!(lookup(name, Helm::V3).is_none());
        assert_eq!(lookup(name, Helm::V4).unwrap().name, name);
    }
    assert!(lookup("env", Helm::V4).is_none());
}

#[test]
fn keys_and_values_are_sorted() {
    let map: Map = [("b", "1"), ("a", "2")].into_iter().collect();
    assert_eq!(text(call!(REAL, "keys", map.clone())), "[a b]");
    assert_eq!(text(call!(REAL, "values", map)), "[2 1]");
}

#[test]
fn stand_ins_repeat_and_have_the_real_shape() {
    let results = |env: Env| {
        [
            call!(env, "randAlphaNum", int(30)),
            call!(env, "randNumeric", int(30)),
            call!(env, "randBytes", int(30)),
            call!(env, "uuidv4"),
            call!(env, "encryptAES", "key", "text"),
            call!(env, "htpasswd", "user", "password"),
            call!(env, "genPrivateKey", "ed25519").map(|key| display(&key).slice(0..70).into()),
        ]
        .map(text)
    };
    assert_eq!(results(STAND_INS), results(STAND_INS));
    for (real, stand_in) in results(REAL).iter().zip(results(STAND_INS)) {
        assert_eq!(real.len(), stand_in.len());
        assert_ne!(*real, stand_in);
    }
    assert_eq!(text(call!(STAND_INS, "now")), "2023-11-14 22:13:20 +0000 UTC");
}

#[test]
fn a_certificate_is_signed_by_its_authority() {
    let authority = call!(REAL, "genCA", "root", int(1)).unwrap();
    let hosts = vec![Value::from("a.test")];
    let leaf =
        call!(REAL, "genSignedCert", "a", Vec::new(), hosts, int(1), authority.clone()).unwrap();
    let parts = |pair| der::members(&der::from_pem(&field(pair, "Cert")).unwrap().1).unwrap();
    let bits = |der: &[u8]| der::content(der).unwrap()[1..].to_vec();
    let (authority, leaf) = (der::members(&parts(&authority)[0]).unwrap(), parts(&leaf));
    let public = bits(&der::members(&authority[6]).unwrap()[1]);
    UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, public)
        .verify(&leaf[0], &bits(&leaf[2]))
        .unwrap();
    let (issuer, authority_name) = (&der::members(&leaf[0]).unwrap()[3], &authority[5]);
    assert_eq!(issuer, authority_name);
}

#[test]
fn files_are_selected_and_read() {
    let file = |path: &str| (path.into(), Value::new(Data::Bytes("x\ny\n".into())));
    let files = Value::from(Map::new(MapKind::Files, ["f/a", "f/b.txt", "f/d/a"].map(file).into()));
    let ask = |name, argument: &str| {
        (method(&files, name).unwrap().call)(&REAL, &[files.clone(), argument.into()])
    };
    let glob = |pattern| text(call!(REAL, "keys", ask("Glob", pattern).unwrap()));
    assert_eq!(glob("f/*"), "[f/a f/b.txt]");
    assert_eq!(glob("f/**/a"), "[f/a f/d/a]");
    assert_eq!(glob("f/{[!a].txt,d/?}"), "[f/b.txt f/d/a]");
    assert_eq!(glob("["), "[f/a f/b.txt f/d/a]");
    assert_eq!(text(ask("Lines", "f/a")), "[x y]");
    assert_eq!(text(ask("Get", "./f/a")), "");
}

#[test]
fn a_constraint_changes_its_answer_only_at_mentioned_versions() {
    let releases: Vec<_> = (0..64).map(|n| Version::new(n / 16, n / 4 % 4, n % 4)).collect();
    for operator in ["", "!=", ">", ">=", "<", "<=", "~", "^"] {
        for bound in
            ["*", "0", "0.0", "0.0.0", "0.0.1", "0.1.1", "1", "1.x", "1.2", "1.2.1", "1.2-0"]
        {
            let constraint = Constraint::parse(&format!("{operator}{bound}")).unwrap();
            let mentioned = constraint.mentioned_versions();
            for pair in releases.windows(2) {
                let crossed = mentioned.iter().any(|at| pair[0] < *at && *at <= pair[1]);
                let same = constraint.matches(&pair[0]) == constraint.matches(&pair[1]);
                assert!(same || crossed, "{operator}{bound} changes at {}", pair[1]);
            }
        }
    }
}
