package main

import (
	"strings"
	"testing"
)

func TestEveryBranchGetsASwitch(t *testing.T) {
	var m mutator
	got, err := m.instrument("f.go", "package p; func f() { if a && b {}; switch { case c: g() } }")
	want := "package p; func f() { if (!mutant(1) && ((mutant(2) || ((mutant(3) || (a)) && (mutant(4) || (b)))))) {}; " +
		"switch { case zeroIf(mutant(5), c): if mutant(6) { break }; g() } }"
	if err != nil || got != want {
		t.Fatalf("got %q, %v", got, err)
	}
	if len(m.mutants) != 6 || !strings.HasSuffix(m.mutants[3], "always true: b") {
		t.Fatalf("the mutants are %q", m.mutants)
	}
}
