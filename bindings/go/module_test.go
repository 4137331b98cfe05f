package pullback_test

// These tests build programs as a user does, outside the module.

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root = "../../"

func needCheckout(t *testing.T) {
	t.Helper()
	need(t, "the checkout around the module", errorOf(os.Stat(root+"docs/go.md")))
}

func command(dir string, words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOEXPERIMENT=", "GOPROXY=off")
	return cmd
}

func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	output, err := command(dir, words...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
	return string(output)
}

// runInEmptyModule follows the steps of docs/go.md.
func runInEmptyModule(t *testing.T, source []byte) string {
	t.Helper()
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "main.go"), source, 0o644))
	run(t, dir, "go", "mod", "init", "app")
	run(t, dir, "go", "mod", "edit", "-replace", "pullback="+must(os.Getwd()))
	run(t, dir, "go", "mod", "tidy")
	return run(t, dir, "go", "run", ".")
}

func TestTheGeneratedPackageIsCurrent(t *testing.T) {
	needCheckout(t)
	need(t, "SWIG", errorOf(exec.LookPath("swig")))
	dir := t.TempDir()
	run(t, ".", "./generate.sh", dir)
	version, signatures := regexp.MustCompile(`Version \S+`), regexp.MustCompile(`(?m)^(func Pbk|  result = .*pbk_).*`)
	for _, name := range []string{"capi.go", "capi.c"} {
		fresh, committed := must(os.ReadFile(filepath.Join(dir, name))), must(os.ReadFile("internal/capi/"+name))
		same := bytes.Equal(fresh, committed)
		if !bytes.Equal(version.Find(fresh), version.Find(committed)) { // Each SWIG has its own boilerplate.
			same = slices.EqualFunc(signatures.FindAll(fresh, -1), signatures.FindAll(committed, -1), bytes.Equal)
		}
		if !same {
			t.Errorf("internal/capi/%s is stale: run ./dev generate", name)
		}
	}
}

func TestTheSnippetsPrintWhatTheySay(t *testing.T) {
	needCheckout(t)
	snippet, claim := regexp.MustCompile("(?ms)^```go\n(.*?)^```"), regexp.MustCompile(`// Prints (.*\n)`)
	for _, page := range []string{"README.md", "docs/go.md"} {
		snippets := snippet.FindAllSubmatch(must(os.ReadFile(root+page)), -1)
		if snippets == nil {
			t.Errorf("%s has no Go", page)
		}
		for _, s := range snippets {
			var want []byte
			for _, c := range claim.FindAllSubmatch(s[1], -1) {
				want = append(want, c[1]...)
			}
			program := bytes.Replace(s[1], []byte(`"example.com/pullback"`), []byte(`"pullback"`), 1)
			if got := runInEmptyModule(t, program); got != string(want) {
				t.Errorf("%s printed %q, want %q", page, got, want)
			}
		}
	}
}

func TestALongLoopLearnsInFlatMemory(t *testing.T) {
	var first, later float64
	var early, late int
	must(fmt.Sscan(runInEmptyModule(t, must(os.ReadFile("testdata/train/main.go"))), &first, &later, &early, &late))
	if !(later < first/10) || late > early+8 {
		t.Errorf("the loss went from %v to %v, and memory from %d to %d MiB", first, later, early, late)
	}
}

const source = root + "examples/go"

func TestTheExample(t *testing.T) {
	needCheckout(t)
	program := filepath.Join(t.TempDir(), "example")
	run(t, source, "go", "build", "-o", program)
	t.Run("LearnsAnyFileOrSaysWhyNot", func(t *testing.T) { learnsAnyFile(t, program) })
	t.Run("ResumesAsIfUnbroken", func(t *testing.T) { resumes(t, program) })
	t.Run("SharesCheckpointsWithPyTorch", func(t *testing.T) { sharesCheckpoints(t, program) })
}

func resumes(t *testing.T, program string) {
	whole, parts := filepath.Join(t.TempDir(), "whole"), filepath.Join(t.TempDir(), "parts")
	run(t, source, program, "-steps", "7", "-checkpoint", whole)
	run(t, source, program, "-steps", "3", "-checkpoint", parts)
	run(t, source, program, "-steps", "4", "-checkpoint", parts)
	if !bytes.Equal(must(os.ReadFile(whole)), must(os.ReadFile(parts))) {
		t.Error("3 steps and 4 more gave another model than 7")
	}
}

func sharesCheckpoints(t *testing.T, program string) {
	need(t, "Python with torch and safetensors", command(".", "python", "-c",
		"from importlib.util import find_spec as f; assert f('torch') and f('safetensors')").Run())
	checkpoint := filepath.Join(t.TempDir(), "model.safetensors")
	lossAfter := func(steps string) float64 {
		output := run(t, source, program, "-steps", steps, "-checkpoint", checkpoint)
		return must(strconv.ParseFloat(regexp.MustCompile(`bytes: (\S+)`).FindStringSubmatch(output)[1], 64))
	}
	saved := lossAfter("30")
	var theirs, tuned float64
	must(fmt.Sscan(run(t, ".", "python", "-W", "ignore", "testdata/stock_model.py", checkpoint, root+"README.md"), &theirs, &tuned))
	check(os.Remove(checkpoint + ".adam"))
	loaded := lossAfter("0")
	if !(math.Abs(theirs-saved) < 1e-5 && math.Abs(loaded-tuned) < 1e-5 && tuned < saved-0.01) {
		t.Errorf("Go's loss of %v was %v in PyTorch, and PyTorch's of %v was %v in Go", saved, theirs, tuned, loaded)
	}
}

func learnsAnyFile(t *testing.T, program string) {
	dir := t.TempDir()
	file := func(text string) string {
		path := filepath.Join(dir, "text")
		check(os.WriteFile(path, []byte(text), 0o644))
		return path
	}
	learns := func(arguments ...string) string {
		output := run(t, source, append([]string{program, "-steps", "100"}, arguments...)...)
		losses := regexp.MustCompile(`(?m)^step .* loss (\S+)`).FindAllStringSubmatch(output, -1)
		first, last := must(strconv.ParseFloat(losses[0][1], 64)), must(strconv.ParseFloat(losses[len(losses)-1][1], 64))
		if !(last < 0.8*first) {
			t.Errorf("the loss did not fall:\n%s", output)
		}
		return output
	}
	learns()
	learns(file("ab"))
	if output := learns(file(strings.Repeat("héllo %s\x1b\xff\x00\r\n", 9))); !strings.Contains(output, "héllo %s") || strings.Contains(output, "\x1b") {
		t.Errorf("the sample is wrong: %q", output)
	}
	refuses := func(path, want string) {
		if output, err := command(source, program, path).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("got %v and %q, want %q", err, output, want)
		}
	}
	refuses(file(""), "at least 2 bytes")
	refuses(file("a"), "at least 2 bytes")
	refuses(filepath.Join(dir, "missing"), "no such file")
}
