<?php

// Stands in for PHP's own handler of files, which is the only way to see what is opened, or to change what is loaded.

declare(strict_types=1);

namespace Patchassay;

/** PHP calls these methods by their names. Each hands its work on to the real handler. */
final class Files
{
    /** PHP sets this bit for `include` and `require`, and has no name for it. */
    private const FOR_INCLUDE = 128;

    /** Is given the real path and the text of a file that is being loaded, and returns the text to run. */
    public static ?\Closure $rewrite = null;
    /** Is given an action and a path, and whether a final link is followed, before that is done. */
    public static ?\Closure $onUse = null;
    private static bool $isIntercepting = false;

    /** @var resource|null */
    public $context;
    /** @var resource|false */
    private $handle = false;

    public static function intercept(): void
    {
        if (!self::$isIntercepting) {
            stream_wrapper_unregister('file');
            self::$isIntercepting = stream_wrapper_register('file', self::class);
        }
    }

    /** Does some work with the real handler. The project's handler of errors is told of a failure by PHP, and not twice. */
    public static function directly(\Closure $work): mixed
    {
        $wasIntercepting = self::$isIntercepting;
        if ($wasIntercepting) {
            self::$isIntercepting = !stream_wrapper_restore('file');
        }
        set_error_handler(static fn (): bool => true);
        try {
            return $work();
        } finally {
            restore_error_handler();
            if ($wasIntercepting) {
                self::intercept();
            }
        }
    }

    private static function using(string $action, string $path, bool $follows, \Closure $work): mixed
    {
        return self::directly(static function () use ($action, $path, $follows, $work): mixed {
            self::$onUse?->__invoke($action, preg_replace('~^file://~i', '', $path), $follows);
            return $work();
        });
    }

    public function stream_open(string $path, string $mode, int $options, ?string &$opened): bool
    {
        $open = static fn () => fopen($path, $mode, (bool) ($options & STREAM_USE_PATH));
        // Loading a class is no use of a file that an input chose.
        $isClass = $options & self::FOR_INCLUDE && self::isAutoloading();
        $action = strpbrk($mode, 'waxc+') ? 'write' : 'read';
        $this->handle = $isClass ? self::directly($open) : self::using($action, $path, $mode[0] !== 'x', $open);
        if ($this->handle && $options & self::FOR_INCLUDE) {
            $opened = realpath(stream_get_meta_data($this->handle)['uri']) ?: $path;
            if (self::$rewrite && (fstat($this->handle)['mode'] & 0170000) === 0100000) {
                $code = (self::$rewrite)($opened, (string) stream_get_contents($this->handle));
                $this->handle = fopen('php://memory', 'w+');
                fwrite($this->handle, $code);
                rewind($this->handle);
            }
        }
        return $this->handle !== false;
    }

    private static function isAutoloading(): bool
    {
        $calls = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 8), 'function');
        return (bool) preg_grep('/^loadClass$|autoload/i', array_slice($calls, 2));
    }

    public function stream_read(int $count): string|false
    {
        return fread($this->handle, $count);
    }

    public function stream_write(string $data): int
    {
        return (int) fwrite($this->handle, $data);
    }

    public function stream_eof(): bool
    {
        return feof($this->handle);
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        return fseek($this->handle, $offset, $whence) === 0;
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->handle);
    }

    public function stream_flush(): bool
    {
        return fflush($this->handle);
    }

    public function stream_truncate(int $size): bool
    {
        return ftruncate($this->handle, $size);
    }

    public function stream_lock(int $operation): bool
    {
        // With none, PHP only asks whether locks are possible.
        return $operation === 0 || flock($this->handle, $operation);
    }

    public function stream_stat(): array|false
    {
        return fstat($this->handle);
    }

    public function stream_set_option(int $option, int $value): bool
    {
        return $option === STREAM_OPTION_BLOCKING && stream_set_blocking($this->handle, (bool) $value);
    }

    /** @return resource */
    public function stream_cast()
    {
        return $this->handle;
    }

    public function stream_metadata(string $path, int $option, mixed $value): bool
    {
        return self::using('write', $path, true, static fn (): bool => match ($option) {
            STREAM_META_TOUCH => touch($path, ...$value),
            STREAM_META_ACCESS => chmod($path, $value),
            STREAM_META_OWNER, STREAM_META_OWNER_NAME => chown($path, $value),
            default => chgrp($path, $value),
        });
    }

    public function url_stat(string $path, int $flags): array|false
    {
        return self::directly(static function () use ($path, $flags): array|false {
            clearstatcache();
            return $flags & STREAM_URL_STAT_LINK ? lstat($path) : stat($path);
        });
    }

    public function unlink(string $path): bool
    {
        return self::using('remove', $path, false, static fn (): bool => unlink($path));
    }

    public function rename(string $from, string $to): bool
    {
        $move = static fn (): bool => self::using('write', $to, false, static fn (): bool => rename($from, $to));
        return self::using('remove', $from, false, $move);
    }

    public function mkdir(string $path, int $mode, int $options): bool
    {
        $isDeep = (bool) ($options & STREAM_MKDIR_RECURSIVE);
        return self::using('write', $path, false, static fn (): bool => mkdir($path, $mode, $isDeep));
    }

    public function rmdir(string $path): bool
    {
        return self::using('remove', $path, false, static fn (): bool => rmdir($path));
    }

    public function dir_opendir(string $path): bool
    {
        $this->handle = self::using('list', $path, true, static fn () => opendir($path));
        return $this->handle !== false;
    }

    public function dir_readdir(): string|false
    {
        return readdir($this->handle);
    }

    public function dir_rewinddir(): bool
    {
        rewinddir($this->handle);
        return true;
    }
}
