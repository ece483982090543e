#!/usr/bin/env bash
# Plays the demo between Godot processes and `samestep relay`, on loopback and in real time.
# The program is $SAMESTEP, or else this checkout's debug build.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/toolchain.sh
source scripts/godot.sh
require_godot
if [[ -z ${SAMESTEP-} ]]; then
    cargo build --quiet --locked -p samestep-cli
    SAMESTEP=$PWD/target/debug/samestep
fi
import_project godot/demo

work=$(mktemp -d) peers=()
clean_up() {
    local code=$? running
    running=$(jobs -pr)
    # shellcheck disable=SC2086
    [[ -z $running ]] || kill $running
    [[ $code == 0 ]] || tail -n 20 "$work"/*.log >&2
    rm -rf "$work"
}
trap clean_up EXIT

# relay NAME FLAGS...: starts one, and waits for its invites.
relay() {
    timeout 120 "$SAMESTEP" relay --game any --mode rollback --ticks 600 --no-websocket --json \
        --invites "$work/$1" "${@:2}" >"$work/$1-relay.log" 2>&1 &
    until [[ -s $work/$1/seat1.invite ]]; do sleep 0.1 && kill -0 $!; done
}

# peer NAME FPS ARGUMENTS...: starts a bot.
peer() {
    timeout 120 "$GODOT" --headless --path godot/demo --max-fps "$2" --script test/peer.gd -- \
        record="$work/$1.replay" "${@:3}" >"$work/$1.log" 2>&1 &
    peers+=($!)
}

# Waits for the bots, of which none may fail, and then for the relay.
finish() {
    for pid in "${peers[@]}"; do wait "$pid"; done
    peers=()
    ! grep -E '^(SCRIPT )?(ERROR|WARNING)' "$work"/*.log || return 1
    wait
}

# expect NAME PATTERN
expect() {
    grep -Eq -- "$2" "$work/$1.log" || { echo "FAILED: no \"$2\" from $1" >&2 && return 1; }
}

relay match --players 3 --start-with 2 --input-delay 0
peer slow 30 invite="$work/match/seat0.invite"
peer quick 144 invite="$work/match/seat1.invite" mark="$work/under-way"
peer late 60 invite="$work/match/seat2.invite" after="$work/under-way"
finish

# The relay has compared every tick's checksums. The replays hold them too.
checksum=$(sed -n 's/^ended tick=600 checksum=//p' "$work/slow.log")
expect match-relay '"in_sync": ?true'
expect match-relay "\"checksum\": ?\"$checksum\""
for name in slow quick late; do
    expect $name "^ended tick=600 checksum=$checksum$"
    expect $name "^rollbacks=[1-9]"
done
"$SAMESTEP" replay diff "$work/slow.replay" "$work/quick.replay" >"$work/diff.log"
"$SAMESTEP" replay diff "$work/slow.replay" "$work/late.replay" >"$work/diff.log"
"$SAMESTEP" replay info "$work/late.replay" --json >"$work/info.log"
expect info '"game": ?"crate yard"'
expect info '"first_tick": ?[1-5][0-9]{2}\b'

relay fault --players 2
peer sound 60 invite="$work/fault/seat0.invite"
peer unseeded 60 invite="$work/fault/seat1.invite" unseeded
finish
expect sound '^desync tick=60 node=Crate#1 field=linear_velocity$'
expect unseeded '^desync tick=60 node=Crate#1 field=linear_velocity$'

for name in quick late; do
    peer "verify-$name" 0 verify="$work/$name.replay"
    finish
    expect "verify-$name" "^verified ticks=600 diverged_at=-1 checksum=$checksum$"
done

echo "the demo's matches agree"
