<?php

// Calls a probe on one input, with no verifier. It reads a request from one file, and writes an answer to another.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/answer.php';
require_once __DIR__ . '/load.php';

function answerOnce(string $requestFile, string $answerFile): void
{
    $request = decode((string) file_get_contents($requestFile));
    $watchers = startWatchers($request['watch'] ?? []);
    $call = load(getenv('CASE_DIR') . '/' . $request['call'], $request['name'] ?? 'probe');
    if (isset($request['reset']) && runReset($request['reset']) !== 0) {
        exit(1);
    }
    // This answer stands if the call ends the process.
    file_put_contents($answerFile, '{ "died": "crash" }');
    $answer = answerFor($call, $request['input'], $watchers, false);
    file_put_contents($answerFile, encode($answer));
}

answerOnce($argv[1], $argv[2]);
