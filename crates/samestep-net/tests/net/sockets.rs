//! A server and its clients on loopback.

use std::io::ErrorKind;
use std::net::{TcpStream, UdpSocket};
use std::thread::{JoinHandle, sleep};
use std::time::{Duration, Instant};

use samestep_net::{
    Addresses, Client, Error, Host, Invite, LocalMatch, MatchOptions, Mode, Peer, Relay, Server,
    Status,
};
use tungstenite::{Message, WebSocket};

use crate::pucks::{Pucks, wander};
use crate::table::{Table, line, options, peer};

/// Far longer than any of these tests needs on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

type Ending = Result<Status, Error>;

fn serve(options: MatchOptions) -> Server {
    Server::bind(Relay::new(options).unwrap(), &Addresses::default()).unwrap()
}

fn client(invite: &Invite) -> Client<Pucks> {
    Client::connect(invite, peer(invite.players())).unwrap()
}

fn play(client: &mut Client<Pucks>) -> Ending {
    let seat = client.peer().seat().unwrap_or(0);
    client.update(|game| wander(seat, game.tick(), 10))
}

/// Runs the server, and a frame of its peers, until `frame` says that it is done.
fn run(server: &mut Server, mut frame: impl FnMut(&Server) -> bool) {
    let started = Instant::now();
    while !frame(server) {
        assert!(started.elapsed() < PATIENCE);
        server.update();
        sleep(Duration::from_millis(4));
    }
}

fn is_over(ending: &Ending) -> bool {
    matches!(ending, Ok(Status::Finished) | Err(_))
}

/// Opens a WebSocket to the server and sends one message.
fn open(server: &mut Server, first: Message) -> WebSocket<TcpStream> {
    let opening = dial(&server.invite(0).unwrap(), first);
    run(server, |_| opening.is_finished());
    opening.join().unwrap()
}

fn dial(invite: &Invite, first: Message) -> JoinHandle<WebSocket<TcpStream>> {
    let url = invite.websocket_url().unwrap().to_owned();
    std::thread::spawn(move || {
        let stream = TcpStream::connect(url.strip_prefix("ws://").unwrap()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let (mut socket, _) = tungstenite::client(url, stream).unwrap();
        socket.send(first).unwrap();
        socket.get_ref().set_nonblocking(true).unwrap();
        socket
    })
}

/// What a web page does.
struct Browser {
    peer: Peer<Pucks>,
    socket: WebSocket<TcpStream>,
    started: Instant,
}

impl Browser {
    fn new(server: &mut Server, ticket: Vec<u8>) -> Self {
        Self {
            peer: peer(2),
            socket: open(server, Message::binary(ticket)),
            started: Instant::now(),
        }
    }

    fn play(&mut self) -> Ending {
        let now = self.started.elapsed();
        while let Ok(Message::Binary(packet)) = self.socket.read() {
            self.peer.receive(now, &packet);
        }
        let ending = self.peer.update(now, |game| wander(1, game.tick(), 10));
        while let Some(packet) = self.peer.poll_packet() {
            self.socket.send(Message::binary(packet)).ok();
        }
        ending
    }
}

#[test]
fn a_browser_plays_a_udp_client_and_carries_on_over_a_new_socket() {
    let mut server = serve(options(2, Mode::Rollback, 120));
    let mut native = client(&server.invite(0).unwrap());
    let ticket = server.invite(1).unwrap().ticket();
    let mut browser = Browser::new(&mut server, ticket.clone());
    run(&mut server, |server| {
        assert!(play(&mut native).is_ok() && browser.play().is_ok());
        server.relay().confirmed_tick() >= 40
    });
    browser.socket = open(&mut server, Message::binary(ticket));
    run(&mut server, |_| is_over(&play(&mut native)) & is_over(&browser.play()));
    assert_eq!((play(&mut native), browser.play()), (Ok(Status::Finished), Ok(Status::Finished)));
    assert_eq!(
        (browser.peer.agreed_tick(), browser.peer.checksum()),
        (120, native.peer().checksum())
    );
}

#[test]
fn a_client_whose_address_changes_connects_again_and_carries_on() {
    let mut server = serve(options(2, Mode::Rollback, 240));
    let invite = server.invite(1).unwrap();
    // A router that forgets its mapping: the client's first port stops working at tick 30.
    let router = UdpSocket::bind("127.0.0.1:0").unwrap();
    router.set_nonblocking(true).unwrap();
    let via =
        invite.to_string().replace(invite.address(), &router.local_addr().unwrap().to_string());
    let mut clients = [client(&server.invite(0).unwrap()), client(&via.parse().unwrap())];
    let mut mappings: Vec<(_, UdpSocket)> = Vec::new();
    run(&mut server, |server| {
        let forgotten = usize::from(server.relay().confirmed_tick() >= 30);
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = router.recv_from(&mut buffer) {
            if mappings.iter().all(|(inside, _)| *inside != from) {
                let outside = UdpSocket::bind("127.0.0.1:0").unwrap();
                outside
                    .connect(invite.address())
                    .and_then(|()| outside.set_nonblocking(true))
                    .unwrap();
                mappings.push((from, outside));
            }
            for (_, outside) in mappings.iter().skip(forgotten).filter(|it| it.0 == from) {
                outside.send(&buffer[..length]).unwrap();
            }
        }
        for (inside, outside) in mappings.iter().skip(forgotten) {
            while let Ok(length) = outside.recv(&mut buffer) {
                router.send_to(&buffer[..length], inside).unwrap();
            }
        }
        clients.each_mut().map(play).iter().all(is_over)
    });
    assert!(mappings.len() > 1);
    assert_eq!(clients.each_mut().map(play), [Ok(Status::Finished), Ok(Status::Finished)]);
    assert_eq!(
        (clients[1].peer().agreed_tick(), clients[1].peer().checksum()),
        (240, clients[0].peer().checksum())
    );
}

#[test]
fn a_second_holder_of_an_invite_takes_the_seat_through_either_listener() {
    let mut server = serve(options(2, Mode::Rollback, 60));
    let invite = server.invite(1).unwrap();
    let replaced = Err(Error::Dropped("another peer has joined with the same invite".into()));
    let (mut first, mut second) = (client(&invite), client(&invite));
    run(&mut server, |_| play(&mut first) == Ok(Status::Waiting));
    run(&mut server, |_| {
        (play(&mut first) == replaced) & (play(&mut second) == Ok(Status::Waiting))
    });
    let mut third = Browser::new(&mut server, invite.ticket());
    run(&mut server, |_| (play(&mut second) == replaced) & (third.play() == Ok(Status::Waiting)));
}

#[test]
fn one_seats_secret_opens_no_other_seat() {
    let mut server = serve(options(2, Mode::Rollback, 60));
    let forged: Invite =
        server.invite(1).unwrap().to_string().replace("seat=1", "seat=0").parse().unwrap();
    let (mut native, mut browser) = (client(&forged), Browser::new(&mut server, forged.ticket()));
    run(&mut server, |_| is_over(&play(&mut native)) & is_over(&browser.play()));
    assert_eq!(play(&mut native), Err(Error::Unreachable));
    assert_eq!(
        browser.play(),
        Err(Error::Refused("its invite is not from this run of the relay".into()))
    );
    assert_eq!(server.relay().checksum(), None);
}

#[test]
fn datagrams_with_impossible_headers_are_dropped_in_both_directions() {
    let mut server = serve(options(2, Mode::Rollback, 60));
    let invite = server.invite(0).unwrap();
    // Between the two, so that its datagrams come from the address that each end trusts.
    let between = UdpSocket::bind("127.0.0.1:0").unwrap();
    between.set_nonblocking(true).unwrap();
    let via =
        invite.to_string().replace(invite.address(), &between.local_addr().unwrap().to_string());
    let mut clients = [client(&via.parse().unwrap()), client(&server.invite(1).unwrap())];
    let (relay, mut inside, mut prefixes) = (invite.address().parse().unwrap(), None, 0..=u8::MAX);
    run(&mut server, |server| {
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = between.recv_from(&mut buffer) {
            inside = Some(from).filter(|&from| from != relay).or(inside);
            let to = if from == relay { inside.unwrap() } else { relay };
            between.send_to(&buffer[..length], to).unwrap();
        }
        if let (Some(inside), Some(_)) = (inside, clients[0].peer().seat()) {
            for prefix in prefixes.by_ref().take(2) {
                for (length, to) in
                    [0, 1, 18, 24, 40, 1500].into_iter().flat_map(|it| [(it, relay), (it, inside)])
                {
                    buffer.fill(0xff);
                    buffer[0] = prefix;
                    between.send_to(&buffer[..length], to).unwrap();
                }
            }
        }
        clients.each_mut().map(play).iter().all(is_over)
            && prefixes.is_empty()
            && server.relay().is_closed()
    });
    assert_eq!(
        (clients[0].peer().agreed_tick(), clients[0].peer().checksum()),
        (60, clients[1].peer().checksum())
    );
}

#[test]
fn a_websocket_that_sends_text_or_too_much_is_closed() {
    let mut server = serve(options(2, Mode::Rollback, 60));
    let ticket = Message::binary(server.invite(0).unwrap().ticket());
    for bad in [Message::text("hello"), Message::binary(vec![0; 1201])] {
        let mut seated = open(&mut server, ticket.clone());
        seated.send(bad.clone()).unwrap();
        for mut socket in [seated, open(&mut server, bad)] {
            let idle = |error: &_| matches!(error, tungstenite::Error::Io(it) if it.kind() == ErrorKind::WouldBlock);
            run(&mut server, |_| socket.read().is_err_and(|error| !idle(&error)));
        }
    }
}

#[test]
fn a_local_match_also_runs_over_udp() {
    let relay = Relay::new(options(2, Mode::Rollback, 30)).unwrap();
    let mut table = Table { game: LocalMatch::over_udp(relay, 1).unwrap(), hold: 5 };
    (0..2).for_each(|seat| table.join(seat, line(20, 5, 0.1)));
    while !table.game.is_over() {
        table.step(|_, _| {});
        sleep(Duration::from_millis(4));
    }
    table.agreed(0..2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_relay_on_every_interface_answers_from_the_address_that_was_asked() {
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut addresses = Addresses::default();
    addresses.udp = ([0, 0, 0, 0], port).into();
    addresses.public = Some(format!("127.0.0.2:{port}"));
    let relay = Relay::new(options(2, Mode::Rollback, 20)).unwrap();
    let mut server = Server::bind(relay, &addresses).unwrap();
    let other = server.invite(1).unwrap().to_string().replace("127.0.0.2", "127.0.0.3");
    let mut clients = [client(&server.invite(0).unwrap()), client(&other.parse().unwrap())];
    run(&mut server, |_| clients.each_mut().map(play).iter().all(is_over));
    assert_eq!(clients.each_mut().map(play), [Ok(Status::Finished), Ok(Status::Finished)]);
}

#[test]
fn a_host_keeps_its_matches_apart_and_limits_connections_by_address() {
    let mut host = Host::bind(&Addresses::default()).unwrap();
    host.set_connections_per_address(4);
    let lengths = [20, 30, 40];
    let ids =
        lengths.map(|it| host.add(Relay::new(options(2, Mode::Rollback, it)).unwrap()).unwrap());
    let seats = [(0, 0), (0, 1), (1, 0), (1, 1)];
    let mut clients = seats.map(|(game, seat)| client(&host.invite(ids[game], seat).unwrap()));
    let (mut fifth, started) = (None, Instant::now());
    while !(clients.each_mut().map(play).iter().all(is_over)
        & fifth.as_mut().is_some_and(|it| is_over(&play(it))))
    {
        assert!(started.elapsed() < PATIENCE);
        if host.connections() == 4 && fifth.is_none() {
            fifth = Some(client(&host.invite(ids[2], 0).unwrap()));
        }
        host.update();
        sleep(Duration::from_millis(4));
    }
    assert_eq!(clients.each_ref().map(|it| it.peer().agreed_tick()), [20, 20, 30, 30]);
    let refusal = play(&mut fifth.unwrap()).unwrap_err().to_string();
    assert!(refusal.ends_with("its address has 4 connections already"), "{refusal}");

    assert_eq!(host.remove(ids[0]).unwrap().checksum(), Some(clients[0].peer().checksum()));
    assert!(host.invite(ids[0], 0).is_err() && host.connections() == 2);
}

#[test]
fn a_browsers_ticket_opens_its_own_match_and_no_other() {
    let mut host = Host::bind(&Addresses::default()).unwrap();
    let ids =
        [(); 2].map(|()| host.add(Relay::new(options(2, Mode::Rollback, 20)).unwrap()).unwrap());
    let own = host.invite(ids[1], 1).unwrap();
    let other: Invite = own.to_string().replace("match=2", "match=1").parse().unwrap();
    let statuses = [own, other].map(|invite| {
        let (opening, started) = (dial(&invite, Message::binary(invite.ticket())), Instant::now());
        while !opening.is_finished() {
            host.update();
        }
        let mut browser = Browser { peer: peer(2), socket: opening.join().unwrap(), started };
        while browser.play() == Ok(Status::Connecting) {
            host.update();
        }
        browser.play()
    });
    assert!(matches!(statuses, [Ok(Status::Waiting), Err(Error::Refused(_))]), "{statuses:?}");
    assert_eq!(
        ids.map(|id| host.relay(id).unwrap().taken_seats().collect::<Vec<_>>()),
        [vec![], vec![1]]
    );
}

#[test]
fn a_relay_on_every_interface_must_be_told_its_public_address() {
    let mut addresses = Addresses::default();
    addresses.udp = "0.0.0.0:0".parse().unwrap();
    let relay = Relay::new(options(2, Mode::Rollback, 60)).unwrap();
    let message = Server::bind(relay, &addresses).err().unwrap().to_string();
    assert!(message.starts_with("the public address is missing"), "{message}");
}
