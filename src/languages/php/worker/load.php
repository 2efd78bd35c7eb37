<?php

// Loads the one function of a probe or a judge.

declare(strict_types=1);

namespace Patchassay;

/** Runaway recursion ends only here, and it must come before the sandbox's own limit to leave a trace. */
const MEMORY_LIMIT = '256M';

function load(string $file, string $name): \Closure
{
    ini_set('memory_limit', MEMORY_LIMIT);
    ini_set('display_errors', 'stderr');
    ini_set('log_errors', '0');
    // A search makes the same warning thousands of times, which would pass the limit on output.
    ini_set('ignore_repeated_errors', '1');
    error_reporting(E_ALL & ~E_DEPRECATED);
    if (is_file('vendor/autoload.php')) {
        require_once getcwd() . '/vendor/autoload.php';
    }
    $returned = (static fn (): mixed => require $file)();
    if (!$returned instanceof \Closure && !function_exists($name)) {
        throw new \TypeError("$file has no `function $name`.");
    }
    $function = $returned instanceof \Closure ? $returned : \Closure::fromCallable($name);
    if ($name !== 'judge') {
        return $function;
    }
    // JSON leaves out the result of a call that threw, and the error of one that did not.
    return (new \ReflectionFunction($function))->getNumberOfParameters() === 3
        ? static fn (array $seen): mixed => $function($seen['input'], $seen['result'] ?? null, $seen['threw'])
        : static fn (array $seen): mixed => $function($seen + ['result' => null, 'error' => null]);
}

/** Gives its exit status. */
function runReset(string $command): int
{
    passthru($command, $status);
    return $status;
}
