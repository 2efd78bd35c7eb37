<?php

// Tells the verifier that code runs where the other watchers cannot see it.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/../children.php';

return static fn (): Watcher => new class () implements Watcher {
    private array $children;

    public function __construct()
    {
        $this->before();
    }

    public function before(): void
    {
        $this->children = childrenSoFar();
    }

    public function after(): ?bool
    {
        return childrenSoFar() === $this->children ? null : true;
    }
};
