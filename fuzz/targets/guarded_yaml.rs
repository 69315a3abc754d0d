//! The guarded YAML reader, against the plain one in each configuration.
//!
//! `~` ends a piece. A piece that starts with `A` or `B` needs that flag on; `a` or `b`, off.
#![no_main]

use permatrix_cond::{Configuration, Dimension};
use permatrix_value::{Body, Cond, FileId, Origin, Piece, Site, Text};
use permatrix_yaml::{Select, documents, parse_first, read};

const FILE: FileId = FileId(0);

fn piece(part: &[u8], [a, b]: [Cond; 2]) -> Piece {
    let (when, text) = match part {
        [b'A', text @ ..] => (a, text),
        [b'B', text @ ..] => (b, text),
        [b'a', text @ ..] => (!a, text),
        [b'b', text @ ..] => (!b, text),
        text => (Cond::TRUE, text),
    };
    let body = Body::Source(text.to_vec().into());
    Piece { when, site: Site::new(FILE, 1), origin: Origin::NONE, body }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    permatrix_cond::reset();
    let dimensions = [(); 2].map(|()| Dimension::new(2).expect("an empty store"));
    let flags = dimensions.map(|dimension| dimension.is(1));
    let pieces = input.split(|&byte| byte == b'~').map(|part| piece(part, flags));
    let text = Text::from(pieces.collect::<Vec<_>>());

    for document in documents(&text, Cond::TRUE) {
        drop((document.read(&Select::All), document.syntax_errors()));
    }
    let (_, invalid) = read(&text, Cond::TRUE);
    for choices in [[0, 0], [0, 1], [1, 0], [1, 1]] {
        let at: Configuration = dimensions.into_iter().zip(choices).collect();
        let present = text.pieces().iter().filter(|piece| piece.when.holds(&at));
        let whole: Vec<u8> = present.filter_map(Piece::literal).flat_map(|p| p.to_vec()).collect();
        // A configuration that is wrongly taken to fail would lose its permissions.
        let is_lost = invalid.holds(&at) && parse_first(&whole, FILE).is_ok();
        assert!(!is_lost, "valid: {:?}", String::from_utf8_lossy(&whole));
    }
});
