#!/bin/bash
# Stands in for OSS-Fuzz's builder. Usage: oss-fuzz.sh setup | build | test | run ARGUMENT...

export SRC=$HOME/src OUT=$HOME/out WORK=$HOME/work
target=$OUT/$FUZZ_TARGET
seeds=$HOME/seeds

if [ "$1" = run ]; then
  shift
  # A search ends in folders, and a single run in a file.
  if [ -d "${!#}" ] && [ -d "$seeds" ]; then set -- "$@" "$seeds"; fi
  exec "$target" "$@"
fi

tree=$PWD
export CC=clang CXX=clang++ CCC=clang++ ARCHITECTURE=$(uname -m) FUZZING_ENGINE=libfuzzer
export LIB_FUZZING_ENGINE=-fsanitize=fuzzer COVERAGE_FLAGS=-fsanitize=fuzzer-no-link FUZZER_LDFLAGS=
export PATH=$HOME/.local/bin:$PATH:$OUT
flags='-O1 -g -fno-omit-frame-pointer -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -Wno-unknown-warning-option'
for warning in incompatible-function-pointer-types int-conversion deprecated-declarations \
  implicit-function-declaration implicit-int vla-cxx-extension; do
  flags+=" -Wno-error=$warning"
done
export CFLAGS=$flags CXXFLAGS=$flags

# dockerfile.sh calls these three. Only `setup` runs steps and copies, and the others take its variables and folder.
step() { :; }
copy() { :; }
fetch() { :; }

if [ "$1" = setup ]; then
  # The tree stands for the project's clone. It has no history to ask, or to move in.
  git() {
    local word folder=. url= options=
    for word; do
      case $options:$word in
        *-C:*) folder=$word options= ;;
        *-b:* | *--branch:* | *--depth:* | *--filter:* | *-j:* | *--jobs:*) options= ;;
        *:-*) options=$word ;;
        *) if [ "$word" = "$MAIN_REPO" ]; then url=${word%/} folder=$(basename "$word" .git); elif [ -n "$url" ]; then folder=$word; fi ;;
      esac
    done
    if [ -n "$url" ]; then
      mkdir -p "$(dirname "$folder")" && { [ ! -d "$folder" ] || rmdir "$folder"; } && ln -s "$TREE" "${folder%/}"
    elif [[ " $* " = *" clone "* || $(realpath -m "$folder")/ != "$TREE"/* || -e $folder/.git ]]; then
      command git "$@"
    fi
  }
  # The system is read-only.
  for installer in apt apt-get apt-key add-apt-repository dpkg; do
    eval "$installer() { :; }"
    export -f "${installer?}"
  done
  export -f git
  export TREE=$tree

  step() { bash -c "$1"; }
  copy() {
    local to=${!#} pattern from IFS=
    for pattern in "${@:1:$#-1}"; do
      for from in "$HOME"/context/$pattern; do
        if [ -d "$from" ]; then
          mkdir -p "$to" && cp -R "$from/." "$to"
        elif [[ -e $from || $pattern != *[*?]* ]]; then
          mkdir -p "$(dirname "${to}x")" && cp "$from" "$to"
        fi || return
      done
    done
  }
  fetch() {
    local to=$2
    if [[ $to = */ || -d $to ]]; then to=$to/${1##*/}; fi
    curl --fail --silent --show-error --location --create-dirs --output "$to" -- "$1"
  }
fi

set -e
mkdir -p "$SRC" "$OUT" "$WORK"
cd "$SRC"
. "$CASE_DIR/checks/dockerfile.sh"
[ "$1" != setup ] || exit 0

export CFLAGS="$CFLAGS $SANITIZER_FLAGS $COVERAGE_FLAGS"
export CXXFLAGS=$CFLAGS
# Configure's trial programs and build tools leak, and are no evidence.
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
[ "$1" != test ] || exec bash -eu "$SRC/run_tests.sh"

bash -eu "$SRC/build.sh"
if [ ! -x "$target" ]; then
  echo "The build made no fuzz target $FUZZ_TARGET. It made:" $(ls "$OUT") >&2
  exit 1
fi
if [ -f "${target}_seed_corpus.zip" ]; then python3 -I -m zipfile -e "${target}_seed_corpus.zip" "$seeds"; fi
