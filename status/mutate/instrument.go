package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

// mutator puts each branch behind a switch, mutant(N), and numbers them from 1 across files.
type mutator struct {
	mutants []string

	files   *token.FileSet
	inserts map[int]string // By offset in the current file.
}

// instrument returns the source with a switch for each way through an if, each case, and each
// operand of && and ||.
func (m *mutator) instrument(path, source string) (string, error) {
	m.files, m.inserts = token.NewFileSet(), map[int]string{}
	file, err := parser.ParseFile(m.files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.IfStmt:
			m.force(node.Cond, false)
			m.force(node.Cond, true)
		case *ast.CaseClause:
			m.dropCase(node)
		case *ast.BinaryExpr:
			if node.Op == token.LAND || node.Op == token.LOR {
				m.force(node.X, node.Op == token.LAND)
				m.force(node.Y, node.Op == token.LAND)
			}
		}
	}
	var instrumented strings.Builder
	for offset := range len(source) {
		instrumented.WriteString(m.inserts[offset])
		instrumented.WriteByte(source[offset])
	}
	return instrumented.String(), nil
}

func (m *mutator) force(condition ast.Expr, value bool) {
	form := "(!%s && ("
	if value {
		form = "(%s || ("
	}
	m.insert(condition.Pos(), fmt.Sprintf(form, m.add(condition.Pos(), fmt.Sprintf("always %t: %s", value, types.ExprString(condition)))))
	m.insert(condition.End(), "))")
}

// dropCase empties the case, and makes each of its values miss.
func (m *mutator) dropCase(clause *ast.CaseClause) {
	for _, value := range clause.List {
		m.insert(value.Pos(), fmt.Sprintf("zeroIf(%s, ", m.add(value.Pos(), "never matches: "+types.ExprString(value))))
		m.insert(value.End(), ")")
	}
	if len(clause.Body) > 0 {
		m.insert(clause.Colon+1, fmt.Sprintf(" if %s { break };", m.add(clause.Pos(), "does nothing")))
	}
}

// add describes a new mutant, and returns its switch.
func (m *mutator) add(at token.Pos, what string) string {
	m.mutants = append(m.mutants, fmt.Sprintf("%s: %s", m.files.Position(at), what))
	return fmt.Sprintf("mutant(%d)", len(m.mutants))
}

func (m *mutator) insert(at token.Pos, text string) { m.inserts[m.files.Position(at).Offset] += text }
