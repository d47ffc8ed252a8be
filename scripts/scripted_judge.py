"""A scripted judge on loopback that passes every answer under the README's rubric. It prints its port."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

VERDICT = json.dumps({"correctness": {"explanation": "A scripted reason.", "grade": 3}})


class Judge(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        body = json.dumps({"choices": [{"message": {"content": VERDICT}, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = HTTPServer(("127.0.0.1", 0), Judge)
print(server.server_port, flush=True)
server.serve_forever()
