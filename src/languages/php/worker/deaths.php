<?php

// PHP has no limit on recursion. It runs out of memory, and then prints no stack.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/answer.php';
require_once __DIR__ . '/lines.php';

/** Prints the error again, with the stack as it was while memory ran low. */
function explainExhaustion(): void
{
    ini_set('memory_limit', '-1');
    $message = error_get_last()['message'] ?? '';
    if (!Lines::$lateStack || !str_starts_with($message, 'Allowed memory size')) {
        return;
    }
    [$top, $calls] = [Lines::$lateStack[0], array_slice(Lines::$lateStack, 1)];
    $words = count(Lines::$lateStack) < Lines::RUNAWAY_DEPTH ? $message : 'Maximum call stack size reached';
    fwrite(STDERR, "\n" . traceOf("$words in {$top['file']} on line {$top['line']}", $calls) . "\n");
}
