<?php

// The worker for PHP probes and judges. It runs inside the sandbox, and speaks as protocol.ts describes.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/answer.php';
require_once __DIR__ . '/deaths.php';
require_once __DIR__ . '/lines.php';
require_once __DIR__ . '/load.php';

const FLUSH_EVERY_SECONDS = 0.005;

/** @return resource */
function openChannel(string $descriptor, string $mode)
{
    // PHP would stop waiting on a socket after a minute.
    $usual = (string) ini_set('default_socket_timeout', '-1');
    $stream = fopen("php://fd/$descriptor", $mode);
    ini_set('default_socket_timeout', $usual);
    stream_set_blocking($stream, true);
    return $stream;
}

/** @param array<string, Watcher> $watchers */
function answerRequest(array $request, array $briefing, \Closure $call, array $watchers, \Closure $send): void
{
    $start = $flushed = microtime(true);
    $answers = [];
    Lines::$ran = [];
    foreach ($request['inputs'] as $input) {
        $now = microtime(true);
        if ($answers && ($request['careful'] || $now - $flushed > FLUSH_EVERY_SECONDS)) {
            $send(['answers' => $answers]);
            [$answers, $flushed] = [[], $now];
        }
        if (($now - $start) * 1000 > $request['withinMs']) {
            break;
        }
        if (isset($briefing['reset']) && !$request['keepsState'] && ($status = runReset($briefing['reset']))) {
            $send(['failed' => "could not be reset: `reset` exited with status $status"]);
            exit(1);
        }
        Lines::$lateStack = null;
        // An input that hangs or exits ends the process, which the verifier replaces.
        $answers[] = answerFor($call, $input, $watchers, isOwn($briefing['watch'], 'crash'));
    }
    $covered = $request['cover'] ? Lines::covered(count($briefing['cover'])) : [];
    $send(['answers' => $answers, 'done' => true, 'covered' => $covered]);
}

function serve(string $requestsAt, string $repliesAt): void
{
    [$requests, $replies] = [openChannel($requestsAt, 'r'), openChannel($repliesAt, 'w')];
    $send = static fn (array $reply) => fwrite($replies, encode($reply) . "\n");
    $briefing = decode((string) fgets($requests));
    $watchers = startWatchers($briefing['watch']);
    $isTraced = isOwn($briefing['watch'], 'crash');
    if ($isTraced) {
        register_shutdown_function(__NAMESPACE__ . '\explainExhaustion');
    }
    Lines::follow($briefing['cover'], $isTraced);
    try {
        $call = load($briefing['entry']['call'], $briefing['entry']['name']);
    } catch (\Throwable $error) {
        fwrite(STDERR, "$error\n");
        $send(['failed' => 'did not load: ' . describeError($error)]);
        exit(1);
    }
    $send(['ready' => true]);
    while (($line = fgets($requests)) !== false) {
        answerRequest(decode($line), $briefing, $call, $watchers, $send);
    }
}

serve($argv[1], $argv[2]);
