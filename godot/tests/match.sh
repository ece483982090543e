#!/usr/bin/env bash
# Plays the demo between Godot processes, through `samestep relay` and `serve`, on loopback and in real time.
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

# With backtraces on, a debug build takes one at every call from a script.
export RUST_BACKTRACE=0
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

# peer NAME FPS ARGUMENTS...: starts a bot.
peer() {
    timeout 120 "$GODOT" --headless --path godot/demo --max-fps "$2" --script test/peer.gd -- \
        record="$work/$1.replay" "${@:3}" >"$work/$1.log" 2>&1 &
    peers+=($!)
}

# finish [PROCESS]: waits for the bots, of which none may fail, and then stops a server or waits for a relay.
finish() {
    for pid in "${peers[@]}"; do wait "$pid"; done
    peers=()
    ! grep -E '^(SCRIPT )?(ERROR|WARNING)' "$work"/*.log || return 1
    [[ $# == 0 ]] || kill "$@"
    wait
}

# expect NAME PATTERN
expect() {
    grep -Eq -- "$2" "$work/$1.log" || { echo "FAILED: no \"$2\" from $1" >&2 && return 1; }
}

# await NAME PATTERN: of the process that was started last.
await() {
    until grep -Eqs -- "$2" "$work/$1.log"; do sleep 0.1 && kill -0 $!; done
}

timeout 120 "$SAMESTEP" relay --game any --mode rollback --ticks 600 --players 3 --start-with 2 \
    --input-delay 0 --no-websocket --json --invites "$work/match" >"$work/match-relay.log" 2>&1 &
await match-relay seat2.invite
peer slow 20 invite="$work/match/seat0.invite"
peer quick 72 invite="$work/match/seat1.invite" mark="$work/under-way"
peer late 45 invite="$work/match/seat2.invite" after="$work/under-way"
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

export SAMESTEP_TOKEN=a-token-for-this-test
timeout 120 "$SAMESTEP" serve --api 127.0.0.1:0 --no-websocket >"$work/serve.log" 2>&1 &
server=$!
await serve 'API.*127.0.0.1:[0-9]+'
api=$(grep API "$work/serve.log" | grep -Eo '127.0.0.1:[0-9]+')
curl -sS --noproxy '*' -H "Authorization: Bearer $SAMESTEP_TOKEN" -d '{"ticks": 600}' "http://$api/matches" |
    grep -Eo 'samestep2:[^"]+' | split -l 1 -d -a 1 - "$work/served"
peer sound 30 invite="$work/served0"
peer unseeded 30 invite="$work/served1" unseeded
finish $server
expect sound '^desync tick=60 node=Crate#1 field=linear_velocity$'
expect unseeded '^desync tick=60 node=Crate#1 field=linear_velocity$'

for name in quick late; do
    peer "verify-$name" 0 verify="$work/$name.replay"
    finish
    expect "verify-$name" "^verified ticks=600 diverged_at=-1 checksum=$checksum$"
done

# The guide's script, in a project of the scenes that it describes.
cp -R godot/tests/guide "$work/guide"
rm "$work/guide/.gdignore"
awk '/^```$/ && on { exit } on; /^```gdscript$/ { on = 1 }' docs/godot-matches.md >"$work/guide/game.gd"
import_project "$work/guide"
timeout 120 "$GODOT" --headless --path "$work/guide" --max-fps 30 >"$work/host.log" 2>&1 &
host=$!
await host '^The invite: '
timeout 120 "$GODOT" --headless --path "$work/guide" --max-fps 30 -- \
    "$(sed -n 's/^The invite: //p' "$work/host.log")" >"$work/guest.log" 2>&1 &
await guest '^Goal 1$'
await host '^Goal 1$'
finish $host $!

echo "the matches between processes agree"
