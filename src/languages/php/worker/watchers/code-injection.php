<?php

// Whether the marker function ran. PHP does not tell what else evaluated code does.

declare(strict_types=1);

namespace {
    function patchassay_marker(mixed ...$ignored): string
    {
        Patchassay\CodeWatcher::$hasRun = true;
        return '';
    }
}

namespace Patchassay {
    final class CodeWatcher implements Watcher
    {
        public static bool $hasRun = false;

        public function before(): void
        {
            self::$hasRun = false;
        }

        public function after(): ?array
        {
            return self::$hasRun ? ['called ' . MARKER] : null;
        }
    }

    return static fn (): Watcher => new CodeWatcher();
}
