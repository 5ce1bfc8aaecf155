package main

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"lastorders/internal/db"
	"lastorders/internal/term"
)

type sqlCmd struct {
	database
	Query string `arg:"" help:"One statement, such as 'select * from orders'."`
}

func (c *sqlCmd) Run() error {
	return c.snapshot(func(tx db.Tx) error {
		rows, err := tx.Rows(strings.TrimRight(c.Query, "; \t\r\n"))
		if err != nil {
			return err
		}
		defer rows.Close()
		return printRows(rows.Rows)
	})
}

func printRows(rows *sql.Rows) error {
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return errors.Join(rows.Err(),
			errors.New("this command is read-only, and needs a query such as 'select * from orders'"))
	}
	values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(cells []string) {
		for i := range cells {
			cells[i] = term.Plain(cells[i])
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}

	line(names)
	count, cells := 0, make([]string, len(names))
	for ; rows.Next(); count++ {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			if cells[i] = value.String; !value.Valid {
				cells[i] = "NULL"
			}
		}
		line(cells)
		if count%1000 == 999 { // or the table would hold a large result in memory
			table.Flush()
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if count == 0 {
		fmt.Fprintln(table, "(no rows)")
	}
	return errors.Join(table.Flush(), out.Flush())
}
