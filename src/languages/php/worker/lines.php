<?php

// Which lines run. PHP tells that only to an extension, so a call is put before statements as a file is loaded.

declare(strict_types=1);

namespace Patchassay;

require_once __DIR__ . '/files.php';

final class Lines
{
    public const RUNAWAY_DEPTH = 1000;
    private const LOW_MEMORY = 2 ** 26;
    /** A `while` may be the end of a `do`, so it is left out. */
    private const STARTS = [
        T_RETURN, T_THROW, T_IF, T_ECHO, T_FOREACH, T_FOR, T_DO, T_SWITCH, T_TRY, T_BREAK, T_CONTINUE, T_UNSET,
        T_VARIABLE, T_STRING, T_NAME_QUALIFIED, T_NAME_FULLY_QUALIFIED,
    ];
    /** After these, braces hold an expression or names. */
    private const NO_BLOCK_AFTER = [T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, T_DOUBLE_COLON, T_NS_SEPARATOR, '$'];

    /** @var array<int, array<int, true>> By file, then by line. */
    public static array $ran = [];
    /** The stack, when memory was first seen to run low during this input. */
    public static ?array $lateStack = null;
    private static bool $watchesMemory = false;
    private static int $count = 0;

    /** With `$watchesMemory`, the project's and the case's other files are marked too. */
    public static function follow(array $files, bool $watchesMemory): void
    {
        if (!extension_loaded('tokenizer') || (!$files && !$watchesMemory)) {
            return;
        }
        self::$watchesMemory = $watchesMemory;
        $indexes = array_flip($files);
        Files::$rewrite = static function (string $file, string $code) use ($indexes, $watchesMemory): string {
            $index = $indexes[$file] ?? ($watchesMemory ? count($indexes) : null);
            return $index === null ? $code : self::marked($code, $index);
        };
        Files::intercept();
    }

    public static function at(int $file, int $line): void
    {
        self::$ran[$file][$line] = true;
        if (self::$watchesMemory && ++self::$count % 101 === 0 && memory_get_usage() > self::LOW_MEMORY) {
            self::$lateStack ??= debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, self::RUNAWAY_DEPTH);
        }
    }

    /** @return list<string> The places that ran in the first `$files` files. */
    public static function covered(int $files): array
    {
        $places = [];
        foreach (self::$ran as $file => $lines) {
            foreach ($file < $files ? array_keys($lines) : [] as $line) {
                $places[] = "$file:$line:0";
            }
        }
        return $places;
    }

    /** Every line keeps its number. Code that would not parse so is left as it is. */
    public static function marked(string $code, int $file): string
    {
        try {
            $marked = self::withCalls(\PhpToken::tokenize($code, TOKEN_PARSE), $file);
            \PhpToken::tokenize($marked, TOKEN_PARSE);
            return $marked;
        } catch (\CompileError) {
            return $code;
        }
    }

    /** @param list<\PhpToken> $tokens */
    private static function withCalls(array $tokens, int $file): string
    {
        // For each open bracket: `block`, `match` for the subject of one, or `other`.
        [$code, $open, $closed, $previous, $isAtStart] = ['', ['block'], null, null, false];
        foreach ($tokens as $token) {
            // Text may read as a bracket, so signs are told by their numbers.
            $sign = $token->id < 256 ? $token->text : '';
            if (($isAtStart && $token->is(self::STARTS)) || ($previous?->id === ord(':') && $token->is(T_RETURN))) {
                $code .= '\\' . self::class . "::at($file, $token->line); ";
            }
            $code .= $token->text;
            if ($token->isIgnorable()) {
                continue;
            }
            if ($sign === '{') {
                $isArms = $previous?->id === ord(')') && $closed === 'match';
                $open[] = $isArms || $previous?->is(self::NO_BLOCK_AFTER) ? 'other' : 'block';
            } elseif ($sign === '(' || $sign === '[' || $token->is([T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES, T_ATTRIBUTE])) {
                $open[] = $previous?->is(T_MATCH) ? 'match' : 'other';
            } elseif ($sign === ')' || $sign === ']' || $sign === '}') {
                $closed = array_pop($open);
            }
            $isAtStart = end($open) === 'block' && ($sign === ';' || $sign === '{' || ($sign === '}' && $closed === 'block'));
            $previous = $token;
        }
        return $code;
    }
}
