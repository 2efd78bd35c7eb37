<?php

// Runs before every PHP program of a test command. PHPUnit takes no options from the environment, and may be started
// by any script, so this adds ours to its arguments. It must parse in PHP 7.3, as PHPUnit 9 does.

declare(strict_types=1);

(static function (): void {
    $given = $_SERVER['argv'] ?? [''];
    $runsNoTests = preg_grep('/^(--(version|help|list-|atleast-|check-|migrate-|warm-)|-h$)/', $given);
    if (!preg_match('/^phpunit([-\d.]*\.phar)?$/', basename($given[0])) || $runsNoTests) {
        return;
    }
    $folder = (string) getenv('PATCHASSAY_PHPUNIT_RESULTS');
    $leftOut = (string) getenv('PATCHASSAY_PHPUNIT_LEFT_OUT');
    // What the tests start is no run of the suite.
    putenv('PATCHASSAY_PHPUNIT_HOOK');
    unset($_SERVER['PATCHASSAY_PHPUNIT_HOOK'], $_ENV['PATCHASSAY_PHPUNIT_HOOK']);
    // PHP's own default is too low for many suites, and the machine's php.ini is not shown.
    if (php_ini_loaded_file() === false && ini_get('memory_limit') === '128M') {
        ini_set('memory_limit', '512M');
    }

    // The JUnit report is written at the very end. The TeamCity log grows test by test, and so tells of a run that dies.
    is_dir($folder) || mkdir($folder, 0777, true);
    $name = sprintf('%s/%020.0F-%d', $folder, microtime(true) * 1e6, getmypid());
    [$report, $log] = ["$name.xml", "$name.log"];
    file_put_contents($log, "\n");
    $process = getmypid();
    register_shutdown_function(static function () use ($report, $log, $process): void {
        // A test may fork.
        if (getmypid() !== $process) {
            return;
        }
        ini_set('memory_limit', '-1');
        $error = error_get_last();
        clearstatcache();
        if (is_file($report) && filesize($report) > 0) {
            unlink($log);
        } elseif ($error && $error['type'] & (E_ERROR | E_PARSE | E_COMPILE_ERROR | E_USER_ERROR)) {
            $text = "Fatal error: {$error['message']} in {$error['file']}:{$error['line']}";
            $escaped = strtr($text, ['|' => '||', "'" => "|'", "\n" => '|n', "\r" => '|r', ']' => '|]']);
            file_put_contents($log, "\n##teamcity[fatal message='$escaped']\n", FILE_APPEND);
        }
    });

    // PHPUnit 11 fails a run that is given an option twice.
    $take = static function (string $option) use (&$given): ?string {
        foreach ($given as $at => $word) {
            if ($word === $option || strpos($word, "$option=") === 0) {
                $taken = array_splice($given, $at, $word === $option ? 2 : 1);
                return $taken[1] ?? (string) substr($word, strlen($option) + 1);
            }
        }
        return null;
    };
    $take('--log-junit');
    $take('--log-teamcity');
    $ours = ['--log-junit', $report, '--log-teamcity', $log];
    if ($leftOut !== '') {
        $filter = $take('--filter') ?? '//';
        // Only a plain pattern can be joined with ours.
        $isPlain = preg_match('~^/(.*)/$~s', $filter, $parts);
        array_push($ours, '--filter', $isPlain ? "/^(?!.*::$leftOut\$).*(?:$parts[1])/s" : $filter);
    }
    array_splice($given, 1, 0, $ours);
    $_SERVER['argv'] = $GLOBALS['argv'] = $given;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($given);
})();
