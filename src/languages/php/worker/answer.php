<?php

// Calls a probe on one input, and says what it did.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/json.php';
require_once __DIR__ . '/watch.php';

const LONGEST_ERROR = 500;
const MOST_FRAMES = 30;

function describeError(\Throwable $error): string
{
    // A case names an error's type without its namespace.
    $type = preg_replace('/^.*\\\\|@anonymous$/', '', get_debug_type($error));
    return asText(substr("$type: {$error->getMessage()}", 0, LONGEST_ERROR));
}

/** In the form in which PHP prints a fatal error. */
function traceOf(string $headline, array $calls): string
{
    $lines = ["Fatal error: $headline", 'Stack trace:'];
    foreach (array_slice($calls, 0, MOST_FRAMES) as $depth => $call) {
        $place = isset($call['file']) ? "{$call['file']}({$call['line']})" : '[internal function]';
        $lines[] = "#$depth $place: " . ($call['class'] ?? '') . ($call['type'] ?? '') . "{$call['function']}()";
        if (str_starts_with($call['file'] ?? '', __DIR__)) {
            break;
        }
    }
    return asText(implode("\n", $lines));
}

function traceOfError(\Throwable $error): string
{
    $words = preg_replace('/\s+/', ' ', describeError($error));
    return traceOf("Uncaught $words in {$error->getFile()}:{$error->getLine()}", $error->getTrace());
}

function cpuMs(): float
{
    $used = getrusage();
    $seconds = $used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec'];
    return $seconds * 1000 + ($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) / 1000;
}

/** @param array<string, Watcher> $watchers */
function answerFor(\Closure $call, mixed $input, array $watchers, bool $isTraced): array
{
    foreach ($watchers as $watcher) {
        $watcher->before();
    }
    [$answer, $result, $start] = [[], null, cpuMs()];
    try {
        $result = $call($input);
        // A generator does its work only as it is read.
        $result = $result instanceof \Generator ? iterator_to_array($result, false) : $result;
    } catch (\Throwable $error) {
        $answer = ['threw' => describeError($error)] + ($isTraced ? ['trace' => traceOfError($error)] : []);
    }
    $spent = cpuMs() - $start;
    foreach ($watchers as $name => $watcher) {
        $effect = $watcher->after();
        if ($effect !== null) {
            $answer['effects'][$name] = $effect;
        }
    }
    if ($spent >= 1) {
        $answer['cpuMs'] = (int) round($spent);
    }
    try {
        return isset($answer['threw']) ? $answer : $answer + ['result' => plain($result)];
    } catch (\Throwable $error) {
        return $answer + ['died' => 'limit', 'detail' => describeError($error)];
    }
}
