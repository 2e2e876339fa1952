package richtext

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// These parsers read GitHub's additions to Markdown. goldmark's package of them
// compiles large patterns as a program starts, and coord starts at every tool call.

// checkBoxes reads the [ ] or [x] with which a list item begins.
type checkBoxes struct{}

func (checkBoxes) Trigger() []byte { return []byte("[") }

func (checkBoxes) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	item, inItem := parent.Parent().(*ast.ListItem)
	if !inItem || item.FirstChild() != parent || parent.HasChildren() ||
		len(line) < 3 || line[2] != ']' || !strings.ContainsRune(" \txX", rune(line[1])) {
		return nil
	}
	block.Advance(len(line) - len(bytes.TrimLeft(line[3:], " \t\r\n")))
	return gfm.NewTaskCheckBox(line[1] == 'x' || line[1] == 'X')
}

// tildes reads ~struck~ and ~~struck~~ text.
type tildes struct{}

func (tildes) Trigger() []byte                           { return []byte("~") }
func (tildes) IsDelimiter(b byte) bool                   { return b == '~' }
func (tildes) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (tildes) OnMatch(int) ast.Node                      { return gfm.NewStrikethrough() }

func (t tildes) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, at := block.PeekLine()
	run := parser.ScanDelimiter(line, before, 1, t)
	if run == nil || run.OriginalLength > 2 || before == '~' {
		return nil
	}
	run.Segment = at.WithStop(at.Start + run.OriginalLength)
	block.Advance(run.OriginalLength)
	pc.PushDelimiter(run)
	return run
}

// tables makes a table of a paragraph's end, from the line above a row of dashes.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	for head := range lines.Len() - 1 {
		alignments := alignmentsOf(lines.At(head+1), source)
		if alignments == nil {
			continue
		}
		if len(cellsOf(lines.At(head), source)) > len(alignments) {
			return
		}
		t := gfm.NewTable()
		t.Alignments = alignments
		for i := head; i < lines.Len(); i++ {
			if i != head+1 {
				t.AppendChild(t, rowOf(cellsOf(lines.At(i), source), alignments))
			}
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, t)
		if lines.SetSliced(0, head); head == 0 {
			parent.RemoveChild(parent, paragraph)
		} else {
			last := lines.At(head - 1)
			lines.Set(head-1, last.TrimRightSpace(source))
		}
		return
	}
}

// alignmentsOf reads a line such as |:--|--:|, and returns nil for any other.
func alignmentsOf(line text.Segment, source []byte) (alignments []gfm.Alignment) {
	if len(bytes.Trim(line.Value(source), "- \t\r\n")) == 0 {
		return nil
	}
	for _, cell := range cellsOf(line, source) {
		dashes, left := bytes.CutPrefix(cell.Value(source), []byte(":"))
		dashes, right := bytes.CutSuffix(dashes, []byte(":"))
		switch {
		case len(dashes) == 0 || len(bytes.Trim(dashes, "-")) > 0:
			return nil
		case left && right:
			alignments = append(alignments, gfm.AlignCenter)
		case right:
			alignments = append(alignments, gfm.AlignRight)
		default:
			alignments = append(alignments, gfm.AlignLeft)
		}
	}
	return alignments
}

// cellsOf divides a line at each bar that has no backslash before it.
func cellsOf(line text.Segment, source []byte) (cells []text.Segment) {
	trim := func(s text.Segment) text.Segment {
		s = s.TrimLeftSpace(source)
		return s.TrimRightSpace(source)
	}
	line = trim(line)
	start := line.Start
	for i := start; i < line.Stop; i++ {
		if source[i] != '|' || i > line.Start && source[i-1] == '\\' {
			continue
		}
		if i > line.Start {
			cells = append(cells, trim(text.NewSegment(start, i)))
		}
		start = i + 1
	}
	if start < line.Stop {
		cells = append(cells, trim(text.NewSegment(start, line.Stop)))
	}
	return cells
}

// rowOf has one cell for each column, whatever the number of cells given.
func rowOf(cells []text.Segment, columns []gfm.Alignment) *gfm.TableRow {
	row := gfm.NewTableRow(columns)
	for i := range columns {
		cell := gfm.NewTableCell()
		if i < len(cells) {
			cell.Lines().Append(cells[i])
		}
		row.AppendChild(row, cell)
	}
	return row
}
