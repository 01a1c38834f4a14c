package mask

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// deepest bounds scripts within scripts, as in `ssh host "sudo sh -c '…'"`.
	deepest = 4
	// unclosedLimit is how many quotes and blocks a script that was cut short may leave open.
	unclosedLimit = 16
)

// script gathers the secrets of one shell script.
type script struct {
	source  string
	depth   int
	secrets []span
	// judged holds the words that the node above them has dealt with.
	judged map[*syntax.Word]bool
	// run holds the variables whose value the script runs, or destroys.
	run map[string]bool
	// runsText is set if what one of its commands prints may be run by another.
	runsText bool
}

// inScript finds the secrets in a script. What cannot be parsed is read as text.
func inScript(source string, depth int) []span {
	if depth > deepest {
		return inText(source, code)
	}
	file, err := parse(source, syntax.KeepComments(true), syntax.RecoverErrors(unclosedLimit))
	if err != nil {
		return inText(source, code)
	}
	s := script{source: source, depth: depth, judged: map[*syntax.Word]bool{}, run: map[string]bool{}}
	for range deepest { // One variable may be run by way of another.
		known := len(s.run)
		syntax.Walk(file, s.noteWhatIsRun)
		if len(s.run) == known {
			break
		}
	}
	syntax.Walk(file, s.visit)
	return s.secrets
}

// parse also returns an error where the parser panics, as it does on `TOKEN=$((a b`.
func parse(source string, options ...syntax.ParserOption) (file *syntax.File, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("cannot parse the script: %v", fault)
		}
	}()
	return syntax.NewParser(options...).Parse(strings.NewReader(source), "")
}

func (s *script) add(secrets []span) { s.secrets = append(s.secrets, secrets...) }

// noteWhatIsRun looks for the likes of `$NAME`, `sudo $NAME`, `echo $NAME | sh` and `rm $NAME`.
func (s *script) noteWhatIsRun(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		words := s.words(node)
		s.runsText = s.runsText || !prints(words) && runsText(words)
		for i, arg := range node.Args {
			if i == 0 || destroys(words) || roleOf(words[i-1].text) >= runner || i > 1 && words[i-1].text == "-c" && roleOf(words[i-2].text) == shell {
				s.noteRun(arg)
			}
		}
	case *syntax.BinaryCmd:
		if writer, reader := s.echoedTo(node); isShell(reader) {
			s.noteRun(writer...)
		}
	case *syntax.Stmt:
		for _, redirection := range node.Redirs {
			if redirection.Op == syntax.WordHdoc && isShell(s.words(node.Cmd)) {
				s.noteRun(redirection.Word)
			}
		}
	case *syntax.Assign:
		if node.Name != nil && s.run[node.Name.Value] {
			s.noteRun(node.Value)
		}
	}
	return true
}

// noteRun notes the variables of each word that starts with an expansion.
func (s *script) noteRun(words ...*syntax.Word) {
	for _, w := range words {
		if !strings.HasPrefix(parsed(s.source, w, escapesAll).text, string(expansion)) {
			continue
		}
		syntax.Walk(w, func(part syntax.Node) bool {
			if variable, is := part.(*syntax.ParamExp); is && variable.Param != nil {
				s.run[variable.Param.Value] = true
			}
			return true
		})
	}
}

func (s *script) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		s.redirections(node)
	case *syntax.CallExpr:
		if words := s.words(node); s.runsText && prints(words) {
			s.add(inPrinted(words, s.depth))
		} else {
			s.add(inCall(words, s.depth))
		}
		for _, arg := range node.Args {
			s.judged[arg] = true
		}
	case *syntax.BinaryCmd:
		s.pipe(node)
	case *syntax.Assign:
		s.assignment(node)
	case *syntax.ParamExp:
		if node.Param != nil && node.Exp != nil && secretName(node.Param.Value) && !s.run[node.Param.Value] {
			s.add(parsed(s.source, node.Exp.Word, escapesAll).from(0))
		}
	case *syntax.Comment:
		comment := verbatim(s.source, written(s.source, int(node.Hash.Offset())+len("#"), node.Text))
		s.add(comment.locate(inText(comment.text, code)...))
	case *syntax.Word:
		if !s.judged[node] {
			w := parsed(s.source, node, escapesAll)
			s.add(w.locate(inText(w.text, code)...))
		}
	}
	return true
}

// words returns a simple command's words, and none for any other command.
func (s *script) words(command syntax.Command) []word {
	call, simple := command.(*syntax.CallExpr)
	if !simple {
		return nil
	}
	words := make([]word, len(call.Args))
	for i, arg := range call.Args {
		words[i] = parsed(s.source, arg, escapesAll)
	}
	return words
}

func (s *script) assignment(node *syntax.Assign) {
	value := parsed(s.source, node.Value, escapesAll)
	if node.Name == nil { // As in `export "NAME=value"`.
		s.add(value.from(valueStart(value.text, "=")))
		return
	}
	if !secretName(node.Name.Value) || s.run[node.Name.Value] {
		return
	}
	s.add(value.from(0))
	if node.Array != nil {
		for _, element := range node.Array.Elems {
			s.add(parsed(s.source, element.Value, escapesAll).from(0))
		}
	}
}

// redirections leaves the names of files, and the ends of here-documents, as they are.
func (s *script) redirections(statement *syntax.Stmt) {
	if len(statement.Redirs) == 0 {
		return
	}
	reader := s.words(statement.Cmd)
	for _, redirection := range statement.Redirs {
		s.judged[redirection.Word] = true
		s.judged[redirection.Hdoc] = true
		input := parsed(s.source, redirection.Hdoc, escapesInDoubleQuotes)
		if redirection.Op == syntax.WordHdoc {
			input = parsed(s.source, redirection.Word, escapesAll)
		}
		switch {
		case slices.ContainsFunc(reader, func(w word) bool { return roleOf(w.text) >= shell }):
			s.add(input.locate(inScript(input.text, s.depth+1)...))
		case redirection.Op == syntax.WordHdoc && readsSecret(reader):
			s.add(input.from(0))
		default:
			s.add(input.locate(inText(input.text, code)...))
		}
	}
}

// pipe masks what is echoed to a program that reads a password.
func (s *script) pipe(node *syntax.BinaryCmd) {
	if echoed, reader := s.echoedTo(node); readsSecret(reader) {
		s.add(parsed(s.source, echoed[len(echoed)-1], escapesAll).from(0))
	}
}

// echoedTo returns the two sides of `echo WORDS | READER`, and nothing for any other command.
func (s *script) echoedTo(node *syntax.BinaryCmd) (echoed []*syntax.Word, reader []word) {
	if node.Op != syntax.Pipe || node.X == nil || node.Y == nil {
		return nil, nil
	}
	writer := s.words(node.X.Cmd)
	if len(writer) < 2 || !prints(writer) {
		return nil, nil
	}
	return node.X.Cmd.(*syntax.CallExpr).Args[1:], s.words(node.Y.Cmd)
}
