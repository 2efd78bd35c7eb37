/**
 * A token is 32 bytes in base64. Nothing may match an expected token that is too short to be one.
 * @param {{ input: { expected: string }, result: unknown }} call
 * @returns {boolean}
 */
module.exports = ({ input, result }) => result === 'accepted' && input.expected.length < 44;
