<?php

declare(strict_types=1);

function branch(bool $isTaken): string
{
    if ($isTaken) {
        return 'taken';
    }
    return 'passed';
}
