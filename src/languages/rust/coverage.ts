import { readLcov } from '../common/lcov.ts';
import { type Meter, standIn } from '../common/meter.ts';
import { shellWord } from '../common/shell.ts';

// Raw counts can be read only by tools of the LLVM release that rustc was built with.
const FIND_TOOLS = `command -v rustc || { echo 'rustc is not installed'; exit 1; }
llvm=$(rustc -vV | sed -n 's/^LLVM version: \\([0-9]*\\).*/\\1/p')
for tool in "$(rustc --print target-libdir)/../bin/llvm-cov" "llvm-cov-$llvm" llvm-cov; do
  "$tool" --version 2>/dev/null | grep -q "LLVM version $llvm[.]" && command -v "$tool" && exit
done
echo "rustc needs the llvm-cov and llvm-profdata of LLVM $llvm. To get them: rustup component add llvm-tools"
exit 1`;

/** rustc's `-C instrument-coverage`. RUSTFLAGS would have Cargo compile every dependency again. */
export const llvmCov: Meter = {
  tool: 'llvm-cov',
  sources: /\.rs$/,
  isCompiledIn: true,
  inquiry: FIND_TOOLS,
  instrument({ tree, reports, files, answer }) {
    const [rustc = '', exporter = ''] = answer.trim().split('\n');
    const merger = exporter.replace(/llvm-cov(?=[^/]*$)/, 'llvm-profdata');
    const sources = files.map((path) => shellWord(`${tree}/${path}`)).join(' ');
    return {
      files: { 'bin/rustc': standIn(rustc, 'set -- "$@" -C instrument-coverage') },
      env: () => ({ LLVM_PROFILE_FILE: '/tmp/.counts/%m.profraw' }),
      afterwards: `${shellWord(merger)} merge --sparse --failure-mode=all -o /tmp/.counts/all /tmp/.counts/*.profraw &&
find ${tree} "$HOME" /tmp -type f -perm -u+x -size +16k -exec grep -l __llvm_covmap {} + | while read -r __program; do
  ${shellWord(exporter)} export --format=lcov --instr-profile=/tmp/.counts/all "$__program" ${sources}
done > ${reports}/counts.rs.lcov`,
    };
  },
  extension: '.rs.lcov',
  read: readLcov,
};
