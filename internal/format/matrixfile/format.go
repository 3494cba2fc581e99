package matrixfile

import (
	"bufio"
	"bytes"
	"io"
	"regexp"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// Format is a kind of file.
type Format string

// The formats. [Decode] refuses Parquet and GraphML, whose libraries would be linked into
// every program that multiplies a matrix: the packages parquet and graphml read them.
const (
	MatrixMarket Format = "Matrix Market"
	NPY          Format = "npy"
	NPZ          Format = "npz"
	Safetensors  Format = "safetensors"
	Parquet      Format = "Parquet"
	GraphML      Format = "GraphML"
	Delimited    Format = "delimited text" // as a matrix, an edge list
)

const (
	zipEntry = `(?s)\APK\x03\x04.{26}` // what comes before the name of the first member
	comments = `\A(\s*(#|%|//|Creator\b|Version\b).*\n|\s*/\*(?s:.*?)\*/)*\s*`

	saveTable  = "save the table as CSV or Parquet"
	saveArrays = "save each array with numpy.save, or a sparse matrix with scipy.sparse.save_npz"
	saveGraph  = "save the graph as GraphML, with Gephi or networkx.write_graphml"
	unpack     = "unpack it"
)

// signatures are tried in order. A format that has advice is known and not read. Each
// pattern is long enough that no table of names starts with it, as one may with PAR1.
var signatures = []struct {
	format  Format
	pattern *regexp.Regexp
	advice  string
}{
	{NPY, regexp.MustCompile(`\A\x93NUMPY`), ""},
	{NPZ, regexp.MustCompile(zipEntry + `[^\x00]*\.npy`), ""},
	{Safetensors, regexp.MustCompile(`(?s)\A.{4}\x00{4}\{`), ""},
	{Parquet, regexp.MustCompile(`\APAR1[\x00-\x08\x0e-\x1f]`), ""},
	{GraphML, regexp.MustCompile(`(?s)\A\s*<([?!].*<)?(\w+:)?graphml[\s>]`), ""},

	{"an Excel workbook", regexp.MustCompile(zipEntry + `(\[Content_Types\]|_rels/|docProps/|xl/)|\A\xd0\xcf\x11\xe0`), saveTable},
	{"an OpenDocument spreadsheet", regexp.MustCompile(zipEntry + `.*vnd\.oasis\.opendocument`), saveTable},
	{"a PyTorch file", regexp.MustCompile(zipEntry + `[^\x00]*/data\.pkl|\A\x80\x02\x8a\x0a\x6c\xfc`), saveArrays},
	{"a Python pickle", regexp.MustCompile(`\A\x80[\x02-\x05]`), saveArrays},
	{"a MATLAB file", regexp.MustCompile(`\AMATLAB \d\.\d MAT-file`), saveArrays},
	{"an HDF5 file", regexp.MustCompile(`\A\x89HDF\r`), saveArrays},
	{"an Arrow or Feather file", regexp.MustCompile(`\A(ARROW1\x00|FEA1\x00|\xff{4})`), saveTable},
	{"an SQLite database", regexp.MustCompile(`\ASQLite format 3\x00`), saveTable},
	{"a zip archive", regexp.MustCompile(`\APK(\x03\x04|\x05\x06)`), unpack},
	{"a tar archive", regexp.MustCompile(`(?s)\A.{257}ustar(\x00|  \x00)`), unpack},
	{"compressed with bzip2", regexp.MustCompile(`\ABZh\d1AY&SY`), unpack},
	{"compressed with xz", regexp.MustCompile(`\A\xfd7zXZ\x00`), unpack},
	{"compressed with zstd", regexp.MustCompile(`\A\x28\xb5\x2f\xfd`), unpack},

	// A banner below a comment, or in quotes, must not let its file pass for an edge list.
	{MatrixMarket, regexp.MustCompile(`(?im)^[\s"%#]*matrixmarket\s+(matrix|vector)|\A\s*%*\s*matrixmarket`), ""},
	{"JSON or JSON lines", regexp.MustCompile(`\A\s*(\{\s*"|\[\s*([\[{"]|-?[\d.]+\s*,))`), saveTable},
	{"GEXF", regexp.MustCompile(`(?s)\A\s*<([?!].*<)?gexf[\s>]`), saveGraph},
	{"XML or a web page", regexp.MustCompile(`(?i)\A\s*<(\?xml\s|!doctype\s|html[\s>])`), saveTable},
	{"GML", regexp.MustCompile(comments + `graph\s*\[\s`), saveGraph},
	{"Pajek", regexp.MustCompile(comments + `(?i)\*(vertices +\d|network\s)`), saveGraph},
	{"Graphviz DOT", regexp.MustCompile(comments + `(?i)(strict\s+)?(di)?graph(\s+(\w+|".*"))?\s*\{[^'}]`), saveGraph},
	{"Harwell-Boeing", regexp.MustCompile(`(?i)\A.*\n[ \d]+\r?\n[rcpi][suhzr][ae] [ \d]+\r?\n *\(`), "save it as Matrix Market, with scipy.io.hb_read and mmwrite"},
}

// Source is a file whose format is known.
type Source struct {
	Format        Format
	*bufio.Reader // from the first byte, without gzip

	Columns edgelist.Columns // of an edge list, which the caller may set before [Decode]
}

// Open finds the format of r. It refuses by name one that nothing here reads.
func Open(r io.Reader) (Source, error) {
	content, err := fileio.Decompress(r)
	if err != nil {
		return Source{}, err
	}
	head, _ := content.Peek(4096) // An error comes again to whoever reads that far.
	text, _ := io.ReadAll(fileio.Text(bytes.NewReader(head)))
	asBytes, asText := runePerByte(head), runePerByte(text)
	for _, s := range signatures {
		switch {
		case !s.pattern.MatchString(asBytes) && !s.pattern.MatchString(asText):
		case s.advice != "":
			return Source{}, errs.Argument("it is %s, which Edgewise does not read; %s", s.format, s.advice)
		default:
			return Source{Format: s.format, Reader: content}, nil
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return Source{}, errs.Argument("it starts with %s, and is neither text nor .npy, .npz, safetensors or Parquet", fileio.Quote(head[:min(len(head), 8)]))
	}
	return Source{Format: Delimited, Reader: content}, nil
}

// runePerByte lets a regular expression, which reads UTF-8, match any bytes.
func runePerByte(content []byte) string {
	runes := make([]rune, len(content))
	for k, b := range content {
		runes[k] = rune(b)
	}
	return string(runes)
}
