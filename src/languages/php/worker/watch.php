<?php

// Watchers see, from inside the worker, effects that no result shows.

declare(strict_types=1);

namespace Patchassay;

/** As in marker.ts. */
const MARKER = 'patchassay_marker';

/** `watchers/NAME.php` returns a function that makes one from its options. That is called before the probe is loaded. */
interface Watcher
{
    /** An input is about to run. */
    public function before(): void;

    /** What the input did, or null. It must undo that, so that the next input starts clean. */
    public function after(): mixed;
}

function isOwn(array $wanted, string $name): bool
{
    return $wanted[$name]['isOwn'] ?? false;
}

/** @return array<string, Watcher> */
function startWatchers(array $wanted): array
{
    $watchers = [];
    foreach ($wanted as $name => $options) {
        $file = __DIR__ . "/watchers/$name.php";
        if (is_file($file)) {
            $watchers[$name] = (require $file)($options);
        }
    }
    return $watchers;
}
