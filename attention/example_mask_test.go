package attention_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/handle"
)

// printMask draws a small mask in text, from its picture.
func printMask(queries, keys int, rule attention.Rule) {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	mask, err := attention.NewMask(h, queries, keys, rule)
	if err != nil {
		log.Fatal(err)
	}
	defer mask.Close()
	var file bytes.Buffer
	if err := mask.WritePNG(h, &file, max(queries, keys)); err != nil {
		log.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		log.Fatal(err)
	}
	for query := range queries {
		row := bytes.Repeat([]byte("."), keys)
		for key := range row {
			if shade, _, _, _ := picture.At(key, query).RGBA(); shade == 0 {
				row[key] = '#'
			}
		}
		fmt.Printf("%s\n", row)
	}
}

func ExampleNewMask() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	mask, err := attention.NewMask(h, 1_000_000, 1_000_000, attention.Window(1023, 0))
	if err != nil {
		log.Fatal(err)
	}
	defer mask.Close()
	fmt.Printf("%d entries, %.1f%% of all pairs\n", mask.Entries(), 100*mask.Density())
	// Output: 1023476224 entries, 0.1% of all pairs
}

func ExampleUnion() {
	printMask(6, 6, attention.Union(attention.Window(1, 1), attention.Global(0)))
	// Output:
	// ######
	// ###...
	// ####..
	// #.###.
	// #..###
	// #...##
}

func ExampleDocuments() {
	printMask(5, 5, attention.Intersection(attention.Causal(), attention.Documents(2, 3)))
	// Output:
	// #....
	// ##...
	// ..#..
	// ..##.
	// ..###
}

func ExampleBlocks() {
	printMask(4, 9, attention.Blocks(2, 3, [][]int{{0, 2}, {1}}).FromFirstKey())
	// Output:
	// ###...###
	// ###...###
	// ...###...
	// ...###...
}

// Two frames of five pixels. A pixel takes three of its own frame, and of the one before.
func ExampleNeighborhood() {
	printMask(10, 10, attention.Neighborhood(attention.Axis{Size: 2, Window: 2, Causal: true}, attention.Axis{Size: 5, Window: 3}))
	// Output:
	// ###.......
	// ###.......
	// .###......
	// ..###.....
	// ..###.....
	// ###..###..
	// ###..###..
	// .###..###.
	// ..###..###
	// ..###..###
}

func ExamplePredicate() {
	even := attention.Predicate(func(_, key int) bool { return key%2 == 0 })
	printMask(3, 8, attention.Intersection(attention.Window(4, 0), even))
	// Output:
	// ..#.#...
	// ..#.#.#.
	// ....#.#.
}

func ExampleRule_FromFirstKey() {
	printMask(2, 5, attention.Causal())
	fmt.Println()
	printMask(2, 5, attention.Causal().FromFirstKey())
	// Output:
	// ####.
	// #####
	//
	// #....
	// ##...
}
