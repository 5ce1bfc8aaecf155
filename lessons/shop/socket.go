package shop

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
)

// Socket is just enough of a WebSocket (RFC 6455) to send short texts and say goodbye.
type Socket struct{ conn net.Conn }

// Upgrade hijacks the request's connection. From here on, http.Server has forgotten it.
func Upgrade(w http.ResponseWriter, r *http.Request) (*Socket, error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	const protocolID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
	accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + protocolID))
	// A failed write shows again at the first Send.
	fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n"+
		"Upgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n",
		base64.StdEncoding.EncodeToString(accept[:]))
	return &Socket{conn}, nil
}

// Send writes a text of up to 125 bytes.
func (s *Socket) Send(text string) error { return s.frame(0x81, text) }

// Goodbye writes a close frame with status 1001, "going away".
func (s *Socket) Goodbye() error { return s.frame(0x88, "\x03\xe9") }

// Close drops the connection without a word.
func (s *Socket) Close() error { return s.conn.Close() }

func (s *Socket) frame(kind byte, payload string) error {
	_, err := s.conn.Write(append([]byte{kind, byte(len(payload))}, payload...))
	return err
}
