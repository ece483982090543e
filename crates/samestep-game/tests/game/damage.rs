//! Damage is reported and never misread, wherever it lies.

use samestep_game::{Playback, Replay, Rng, Save};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::kickabout::{Kickabout, record, start};

const SIGNATURE: usize = 12;

/// A chunk's kind and its unpacked content, read as docs/formats.md describes them.
type Chunk = (u8, Vec<u8>);

fn split(file: &[u8]) -> Vec<(&[u8], Chunk)> {
    let (mut rest, mut chunks) = (&file[SIGNATURE..], Vec::new());
    while !rest.is_empty() {
        let stored = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        let raw = rest.split_off(..13 + stored + 8).unwrap();
        chunks.push((raw, (raw[0], miniz_oxide::inflate::decompress_to_vec(&raw[13..]).unwrap())));
    }
    chunks
}

/// A file with valid hashes, whatever it holds and whatever length it claims.
fn join(chunks: &[Chunk], claim: impl Fn(usize) -> usize) -> Vec<u8> {
    let (mut file, mut chain) = (b"SAMEREPLAY\r\n".to_vec(), 0);
    for (kind, content) in chunks {
        let stored = miniz_oxide::deflate::compress_to_vec(content, 1);
        let mut chunk = vec![*kind];
        chunk.extend(
            [stored.len(), claim(content.len())].map(|n| (n as u32).to_le_bytes()).concat(),
        );
        chunk.extend((xxh3_64_with_seed(&chunk, chain) as u32).to_le_bytes());
        chunk.extend(stored);
        chain = xxh3_64_with_seed(&chunk, chain);
        file.extend(chunk.into_iter().chain(chain.to_le_bytes()));
    }
    file
}

fn contents(file: &[u8]) -> Vec<Chunk> {
    split(file).into_iter().map(|(_, chunk)| chunk).collect()
}

#[test]
fn a_replay_cut_anywhere_is_a_true_beginning_or_an_error() {
    let file = record(&mut start(), 70);
    let whole = Replay::from_bytes(&file).unwrap();
    let mut ends = Vec::new();
    for length in 0..file.len() {
        let Ok(cut) = Replay::from_bytes(&file[..length]) else {
            assert!(ends.is_empty(), "{length} bytes are refused though fewer were read");
            continue;
        };
        assert!(!cut.is_complete());
        assert_eq!(cut.checksum(cut.last_tick()), whole.checksum(cut.last_tick()));
        ends.push(cut.last_tick());
    }
    ends.dedup();
    assert_eq!(ends, [0, 30, 60, 70]);
}

#[test]
fn any_changed_lost_or_added_byte_of_a_replay_is_an_error() {
    let (file, mut rng) = (record(&mut start(), 40), Rng::new(1));
    for index in 0..file.len() {
        let [mut changed, mut shorter, mut longer] = [(); 3].map(|()| file.clone());
        changed[index] ^= rng.range(1..=255) as u8;
        longer.insert(index, !file[index]);
        shorter.remove(index);
        assert!(
            Replay::from_bytes(&changed).is_err() && Replay::from_bytes(&longer).is_err(),
            "byte {index}"
        );
        // A byte lost from the last chunk cannot be told from a cut.
        let in_last_chunk = index >= file.len() - 30;
        assert!(
            !Replay::from_bytes(&shorter).is_ok_and(|r| r.is_complete() || !in_last_chunk),
            "byte {index}"
        );
    }
    assert!(Replay::from_bytes(&[&file[..], &[0]].concat()).is_err());
}

#[test]
fn a_lost_repeated_or_moved_chunk_is_an_error() {
    let file = record(&mut start(), 100);
    let chunks: Vec<_> = split(&file).into_iter().map(|(raw, _)| raw).collect();
    for index in 0..chunks.len() - 1 {
        let [mut lost, mut repeated, mut moved] = [(); 3].map(|()| chunks.clone());
        lost.remove(index);
        repeated.insert(index, chunks[index]);
        moved.swap(index, index + 1);
        for chunks in [lost, repeated, moved] {
            assert!(Replay::from_bytes(&[&file[..SIGNATURE], &chunks.concat()].concat()).is_err());
        }
    }
}

#[test]
fn false_lengths_and_bombs_are_refused_before_unpacking() {
    let mut chunks = contents(&record(&mut start(), 5));
    assert!(Replay::from_bytes(&join(&chunks, |length| length)).is_ok());
    let refusal = |file: Vec<u8>| Replay::from_bytes(&file).unwrap_err().to_string();
    assert!(refusal(join(&chunks, |_| u32::MAX as usize)).contains("claims to unpack"));
    assert!(refusal(join(&chunks, |length| length / 2)).contains("stated length"));
    chunks.insert(1, (b'G', vec![0; 1 << 18]));
    assert!(refusal(join(&chunks, |length| length)).contains("claims to unpack"));
}

#[test]
fn nonsense_under_valid_hashes_never_panics() {
    let (sound, mut rng) = (contents(&record(&mut start(), 4)), Rng::new(2));
    let (mut refused, mut played) = (0, 0);
    for (chunk, (_, content)) in sound.iter().enumerate() {
        for (index, _) in content.iter().enumerate().flat_map(|byte| [byte; 2]) {
            let mut chunks = sound.clone();
            chunks[chunk].1[index] ^= *rng.choose(&[1, 2, 0x10, 0x80, 0xff]).unwrap();
            let outcome = Replay::from_bytes(&join(&chunks, |length| length)).and_then(|replay| {
                assert_eq!(Replay::from_bytes(&replay.to_bytes()?)?, replay);
                Replay::from_json(replay.to_json().as_bytes())?;
                Playback::new::<Kickabout>(replay)?.verify()
            });
            *(if outcome.is_ok() { &mut played } else { &mut refused }) += 1;
        }
    }
    assert!(refused > 100 && played > 100, "{refused} refused, {played} played");
}

#[test]
fn any_cut_or_changed_save_is_an_error() {
    let bytes = start().save().to_bytes();
    for index in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[index] ^= 1 << (index % 8);
        assert!(Save::from_bytes(&changed).is_err() && Save::from_bytes(&bytes[..index]).is_err());
    }
}
