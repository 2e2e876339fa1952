package richtext

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/coordigent/coordigent/internal/lazyre"
)

// goldmark takes quadratic time over deep nesting, unmatched inline marks and
// sparse tables. Past these limits, marks are left as text.
const (
	maxNesting = 24  // of lists, their items and quotes
	maxMarks   = 500 // inline marks in one paragraph, heading or cell
)

// markdownParser has no parsers for HTML or for link reference definitions,
// which therefore stay as they were typed.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(shallow{parser.NewListParser()}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(checkBoxes{}, 1),
			util.Prioritized(sparing{parser.NewCodeSpanParser()}, 2),
			util.Prioritized(sparing{parser.NewLinkParser()}, 3),
			util.Prioritized(sparing{parser.NewAutoLinkParser()}, 4),
			util.Prioritized(sparing{parser.NewEmphasisParser()}, 5),
			util.Prioritized(sparing{tildes{}}, 6),
		),
		parser.WithParagraphTransformers(util.Prioritized(dense{tables{}}, 1)),
	)
})

// shallow opens no block below maxNesting.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// sparing reads at most maxMarks marks in a block, and none that is more likely
// a piece of code.
type sparing struct{ parser.InlineParser }

type markCount struct {
	block ast.Node
	marks int
}

var markCountKey = parser.NewContextKey()

func (p sparing) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	count, _ := pc.Get(markCountKey).(*markCount)
	if count == nil || count.block != parent {
		count = &markCount{block: parent}
		pc.Set(markCountKey, count)
	}
	line, _ := block.PeekLine()
	if count.marks++; count.marks > maxMarks || isOperator(block.PrecendingCharacter(), line) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

func (p sparing) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// dunder matches a name such as __init__ from its second underscore.
var dunder = lazyre.New(`^_[a-z][a-z0-9_]{0,40}__`)

// isOperator reports whether line starts with a mark as in 2*3, HEAD~1, src/*.go
// or __init__.py. Taken for emphasis, it would vanish and change the meaning.
func isOperator(before rune, line []byte) bool {
	if rest, ok := bytes.CutPrefix(line, []byte("_")); ok {
		return dunder().Match(rest) || before == '_' && dunder().Match(line)
	}
	if len(line) < 2 || (line[0] != '*' && line[0] != '~') {
		return false
	}
	if before == '/' {
		return line[1] != line[0]
	}
	return before < 0x80 && util.IsAlphaNumeric(byte(before)) && util.IsAlphaNumeric(line[1])
}

// dense makes no table that would have far more cells than its source has bytes.
type dense struct{ parser.ParagraphTransformer }

func (t dense) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := node.Lines()
	columns, size := 0, 0
	for i := range lines.Len() {
		line := lines.At(i)
		columns = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|")))
		size += line.Len()
	}
	if columns > 0 && columns*lines.Len() <= 2*size {
		t.ParagraphTransformer.Transform(node, reader, pc)
	}
}
