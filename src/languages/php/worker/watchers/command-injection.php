<?php

// Whether the marker command or `touch` ran. PHP does not tell which lines it gives to a shell.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/../children.php';
require_once __DIR__ . '/../files.php';

final class CommandWatcher implements Watcher
{
    /** Not in /tmp, which probes list and clear. */
    private const FOLDER = '/var/tmp/.patchassay';
    private const FLAG = self::FOLDER . '/ran';
    private const TOUCHED = self::FOLDER . '/touched';

    private array $children;
    private bool $hasSpawned = false;

    public function __construct(bool $isOwn)
    {
        is_dir(self::FOLDER) || mkdir(self::FOLDER, 0777, true);
        self::addCommand(MARKER, ': > ' . self::FLAG);
        if ($isOwn) {
            // Attacks mostly prove themselves with `touch`. This sees it run, however deep among the children.
            self::addCommand('touch', 'echo "$*" >> ' . self::TOUCHED . "\n" . 'PATH=/usr/bin:/bin exec touch "$@"');
        }
        $path = $isOwn ? self::FOLDER . ':' . getenv('PATH') : getenv('PATH') . ':' . self::FOLDER;
        putenv("PATH=$path");
        $_SERVER['PATH'] = $_ENV['PATH'] = $path;
        $this->before();
    }

    private static function addCommand(string $name, string $text): void
    {
        file_put_contents(self::FOLDER . "/$name", "#!/bin/sh\n$text\n");
        chmod(self::FOLDER . "/$name", 0755);
    }

    public function before(): void
    {
        $this->children = childrenSoFar();
    }

    public function after(): ?array
    {
        $spawned = childrenSoFar() !== $this->children;
        // A child that started earlier may still run commands for the probe.
        $this->hasSpawned = $this->hasSpawned || $spawned || $this->children[0];
        return !$this->hasSpawned ? null : Files::directly(static function () use ($spawned): ?array {
            $marker = unlink(self::FLAG);
            $touched = file(self::TOUCHED, FILE_IGNORE_NEW_LINES) ?: [];
            unlink(self::TOUCHED);
            return $marker || $touched || $spawned ? compact('marker', 'touched', 'spawned') + ['lines' => []] : null;
        });
    }
}

return static fn (array $options): Watcher => new CommandWatcher($options['isOwn'] ?? false);
