<?php

declare(strict_types=1);

require getcwd() . '/library.php';

function fail(): void
{
    throw new TypeError('no');
}

function recurse(): int
{
    return recurse() + 1;
}

function spin(float $ms): void
{
    $used = static fn (): float => getrusage()['ru_utime.tv_sec'] * 1000 + getrusage()['ru_utime.tv_usec'] / 1000;
    for ($start = $used(); $used() - $start < $ms;) {
        md5(str_repeat('x', 100_000));
    }
}

function probe(array $request): mixed
{
    [$action, $value] = $request;
    echo "noise\n";
    return match ($action) {
        'echo' => $value,
        'branch' => branch($value),
        'fail' => fail(),
        'recurse' => recurse(),
        'exit' => exit(3),
        'kill' => posix_kill(getmypid(), 9),
        'loop' => spin(INF),
        'spin' => spin($value),
        'command' => system($value),
        'evaluate' => eval("return $value;"),
    };
}
