<?php

// Tells whether this process has started another.

declare(strict_types=1);

namespace Patchassay;

/** Differs once a child has started: a running one is listed, and one that has ended adds to the usage. */
function childrenSoFar(): array
{
    // Kept open, since a watcher may stand in for the handler of files.
    static $list = null;
    $list ??= @fopen('/proc/thread-self/children', 'r');
    $running = $list && rewind($list) ? stream_get_contents($list) : '';
    return [$running, getrusage(1)];
}
