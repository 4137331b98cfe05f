#!/usr/bin/env bash
# Writes the jar, its sources and its POM. The first build made the jar; each later one is a cross
# build, whose native library joins it.
# usage: package.sh OUTPUT BUILD [CROSS_BUILD...]
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
build=$2/bindings/java
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$2/CMakeCache.txt")
stem=$1/pullback-$version

cp "$build/pullback.jar" "$stem.jar"
for cross in "${@:3}"; do
  jar --update --file "$stem.jar" -C "$cross/bindings/java/resources" pullback
done
jar --create --file "$stem-sources.jar" -C "$here/src/main/java" pullback -C "$build/swig" pullback

# All that follows the licence is about building, and the jar depends on nothing.
sed -e '/<!--/,/-->/d' -e "s/\${revision}/$version/" -e '/<\/licenses>/{a</project>' -e 'q}' \
  "$here/pom.xml" >"$stem.pom"
