<?php

// Inputs from JSON, and results as JSON.

declare(strict_types=1);

namespace Patchassay;

const MOST_CHARACTERS = 2 ** 20;
const DEEPEST = 100;
/** Larger integers lose digits in the verifier's JSON. */
const LARGEST_INTEGER = 2 ** 53;

/** An object becomes an array, as the parameters of a request do. */
function decode(string $json): mixed
{
    // PHP refuses half of a surrogate pair. The verifier escapes no whole one.
    $json = preg_replace('/\\\\\\\\(*SKIP)(*FAIL)|\\\\ud[89a-f][\da-f]{2}/', '\\\\ufffd', $json);
    $value = json_decode($json, true, 2 ** 20);
    $at = 0;
    return json_last_error() === JSON_ERROR_NONE ? $value : decodeDeep($json, $at);
}

/** PHP's own parser gives up a few thousand levels down, and attacks on a recursion go deeper. */
function decodeDeep(string $json, int &$at): mixed
{
    $start = $at;
    $first = $json[$at++];
    if ($first === '[' || $first === '{') {
        $items = [];
        while ($json[$at] !== ']' && $json[$at] !== '}') {
            $key = $first === '{' ? decodeDeep($json, $at) : count($items);
            $at += (int) ($first === '{');
            $items[$key] = decodeDeep($json, $at);
            $at += (int) ($json[$at] === ',');
        }
        $at++;
        return $items;
    }
    $at += strcspn($json, $first === '"' ? '"\\' : ',]}', $at);
    while ($first === '"' && $json[$at++] === '\\') {
        $at += 1 + strcspn($json, '"\\', $at + 1);
    }
    return json_decode(substr($json, $start, $at - $start), flags: JSON_THROW_ON_ERROR);
}

function encode(array $reply): string
{
    return json_encode($reply, JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_THROW_ON_ERROR);
}

/** Bytes that are no UTF-8 are read as Latin-1, so that none is lost. */
function asText(string $bytes): string
{
    $widen = static fn (array $byte): string => chr(0xC0 | ord($byte[0]) >> 6) . chr(ord($byte[0]) & 0xBF);
    return preg_match('//u', $bytes) ? $bytes : preg_replace_callback('/[\x80-\xff]/', $widen, $bytes);
}

/** @throws \OverflowException past the size limit. */
function plain(mixed $value, int &$room = MOST_CHARACTERS, array $parents = []): mixed
{
    $room -= is_string($value) ? strlen($value) + 2 : 8;
    if ($room < 0) {
        throw new \OverflowException('The result is larger than 1 MiB.');
    }
    if (!is_array($value) && !is_object($value)) {
        return match (true) {
            is_string($value) => asText($value),
            is_int($value) => abs($value) < LARGEST_INTEGER ? $value : (string) $value,
            is_float($value) => is_finite($value) ? $value : var_export($value, true),
            default => $value === null || is_bool($value) ? $value : get_debug_type($value),
        };
    }
    $identity = is_object($value) ? spl_object_id($value) : null;
    if (count($parents) >= DEEPEST || ($identity !== null && in_array($identity, $parents, true))) {
        return '[nested]';
    }
    $parents[] = $identity;
    if ($value instanceof \JsonSerializable || $value instanceof \Stringable) {
        $simpler = $value instanceof \JsonSerializable ? $value->jsonSerialize() : (string) $value;
        return plain($simpler, $room, $parents);
    }
    $items = [];
    foreach ($value instanceof \Closure ? [] : (array) $value as $key => $item) {
        // The name of a private property starts with its class, between NULs.
        $name = is_object($value) ? preg_replace('/^\0.*\0/s', '', (string) $key) : $key;
        $room -= strlen((string) $name);
        $items[is_int($name) ? $name : asText($name)] = plain($item, $room, $parents);
    }
    return is_object($value) ? (object) $items : $items;
}
