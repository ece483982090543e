use samestep_net::{Client, Invite, MatchOptions, Mode, Peer, transport};

use crate::pucks::start;

const KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

fn text() -> String {
    format!("samestep2://[::1]:7000/seat=3,players=3,seed=9,key={KEY},ws=wss://play.example/a,b")
}

#[test]
fn a_relay_without_udp_is_refused_at_once() {
    let options = MatchOptions::new(2, Mode::Rollback);
    let invite = transport::invite(&options, 1, [7; 32], "ws://127.0.0.1:7001").unwrap();
    assert_eq!(invite.to_string().parse(), Ok(invite.clone()));
    let error = Client::connect(&invite, Peer::new(start(2)).unwrap()).err().unwrap();
    assert!(error.to_string().contains("takes only WebSockets"), "{error}");
}

#[test]
fn an_invite_reads_back_as_it_was_written() {
    let invite: Invite = text().parse().unwrap();
    assert_eq!(invite.to_string(), text());
    assert_eq!((invite.address(), invite.seat(), invite.seed()), ("[::1]:7000", 3, 9));
    assert_eq!(invite.websocket_url(), Some("wss://play.example/a,b"));
    assert!(invite.is_spectator());
    assert_eq!(invite.ticket(), [3].into_iter().chain(0..32).collect::<Vec<u8>>());
    assert!(!format!("{invite:?}").contains("key"));
}

#[test]
fn an_invite_survives_editors_and_mail() {
    let whole = text();
    let (head, tail) = whole.split_at(70);
    for mangled in
        [format!("\u{feff}{whole}\r\n"), format!("{head}\n  {tail}"), format!("\"{whole}\"")]
    {
        assert_eq!(mangled.parse::<Invite>(), whole.parse(), "{mangled:?}");
    }
}

#[test]
fn a_damaged_invite_is_refused_without_quoting_its_secret() {
    let cases = [
        (text().replace("samestep", "http"), "does not start with samestep2://"),
        (text().replace("samestep2", "samestep"), "is for protocol 1; use the same release"),
        (text().replace("seat=3", "match=0,seat=3"), "match is not a number from 1"),
        (text().replace(":7000", ":70000"), "address is not host:port"),
        (text().replace("players=3", "players=65"), "players is not a number from 1 to 64"),
        (text().replace("seat=3,", ""), "has no seat"),
        (text().replace("1e1f", "1é"), "key is not 64 hex digits"),
        (text().replace("wss:", "javascript:"), "ws is not a ws:// or wss:// URL"),
        (text().repeat(2), "more than one"),
        (text().repeat(100), "over 4096 bytes"),
    ];
    for (text, reason) in cases {
        let message = text.parse::<Invite>().unwrap_err().to_string();
        assert!(message.contains(reason) && !message.contains("0a0b0c"), "{message}");
    }
    let key_ends = text().find(",ws").unwrap();
    assert!((0..key_ends).all(|length| text()[..length].parse::<Invite>().is_err()));
}
