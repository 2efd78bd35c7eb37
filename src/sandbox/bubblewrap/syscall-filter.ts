// Numbers from the kernel's uapi headers: audit.h, seccomp.h, bpf_common.h and each unistd table.
const ARCHITECTURES: Record<string, { audit: number; socket: number; keyring: number[] }> = {
  x64: { audit: 0xc000003e, socket: 41, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, keyring: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const X32_CALLS_START = 0x40000000;
const AF_VSOCK = 40;

const LOAD_WORD = 0x20;
const JUMP_IF_EQUAL = 0x15;
const JUMP_IF_AT_LEAST = 0x35;
const RETURN = 0x06;
const ALLOW = 0x7fff0000;
const FAIL_WITH_ENOSYS = 0x00050026;
const OFFSET = { call: 0, architecture: 4, firstArgument: 16 };

type FilterInstruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): FilterInstruction => [LOAD_WORD, 0, 0, offset];
const refuse: FilterInstruction = [RETURN, 0, 0, FAIL_WITH_ENOSYS];
const refuseIf = (test: number, value: number): FilterInstruction[] => [[test, 0, 1, value], refuse];

/**
 * A seccomp program that closes the two doors which no namespace closes: the caller's kernel keyring,
 * and vsock, which reaches a virtual machine's host. io_uring goes too, since it can open sockets unseen.
 */
export function syscallFilter(): Buffer | undefined {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) return undefined;
  const program: FilterInstruction[] = [
    load(OFFSET.architecture),
    [JUMP_IF_EQUAL, 1, 0, architecture.audit],
    refuse,
    load(OFFSET.call),
    ...refuseIf(JUMP_IF_AT_LEAST, X32_CALLS_START),
    ...[...architecture.keyring, IO_URING_SETUP].flatMap((call) => refuseIf(JUMP_IF_EQUAL, call)),
    [JUMP_IF_EQUAL, 0, 3, architecture.socket],
    load(OFFSET.firstArgument),
    ...refuseIf(JUMP_IF_EQUAL, AF_VSOCK),
    [RETURN, 0, 0, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(skipIfTrue, index * 8 + 2);
    bytes.writeUInt8(skipIfFalse, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
