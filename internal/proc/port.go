package proc

import (
	"errors"
	"net"
	"strconv"
	"time"
)

// FreePort returns a loopback port for a child to listen on.
//
// To listen on port 0 and close is not enough: until the child binds it, the kernel may give
// that port to anyone else. So we keep the kernel's port as a ticket, which no other caller can
// hold too, and return its twin from below the range that the kernel gives out.
func FreePort() (int, error) {
	for range 100 {
		ticket, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		time.AfterFunc(2*time.Minute, func() { ticket.Close() })
		port := 10000 + ticket.Addr().(*net.TCPAddr).Port%20000
		if free, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			return port, free.Close()
		}
	}
	return 0, errors.New("no free port from 10000 to 29999")
}
