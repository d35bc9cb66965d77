"""A viewer without a browser: Streamlit's own messages, over a WebSocket to loopback."""

import time
import uuid
from urllib.request import ProxyHandler, Request, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect


def connection(url: str) -> ClientConnection:
    address = f"{url.replace('http', 'ws', 1)}_stcore/stream"
    return connect(address, subprotocols=["streamlit"], max_size=None, proxy=None)


class Viewer:
    def __init__(self, socket: ClientConnection, url: str, query: str = "") -> None:
        self.socket, self.url, self.query = socket, url, query
        self.session = self.shown = ""
        self.ids: dict[str, str] = {}  # by label
        self.states: dict[str, WidgetState] = {}
        self.received = 0
        self.run()

    def run(self) -> float:
        """Rerun the page, and give the wait in seconds. Its text is left in `shown`."""
        request, start = BackMsg(), time.perf_counter()
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend(self.states.values())
        self.socket.send(request.SerializeToString())
        self.shown, self.received = "", 0
        while True:
            message = self._receive()
            if message.HasField("new_session"):
                self.session = message.new_session.initialize.session_id
            elif message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif kind := message.delta.new_element.WhichOneof("type"):
                if kind == "exception":
                    raise RuntimeError("the page raised an exception")
                element = getattr(message.delta.new_element, kind)
                self.shown += getattr(element, "body", "") + getattr(element, "component_name", "")
                if getattr(element, "id", "") and hasattr(element, "label"):
                    self.ids[element.label] = element.id
            elif message.HasField("script_finished") and not message.script_finished:
                return time.perf_counter() - start

    def edit(self, label: str, value: float | str) -> float:
        kind = "string_value" if isinstance(value, str) else "double_value"
        self.states[label] = WidgetState(id=self.ids[label], **{kind: value})
        return self.run()

    def upload(self, label: str, name: str, data: bytes) -> float:
        request, start = BackMsg(), time.perf_counter()
        request.file_urls_request.request_id = "1"
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        self.socket.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        (urls,) = message.file_urls_response.file_urls
        mark = uuid.uuid4().hex
        head = f'--{mark}\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'
        put = Request(
            self.url + urls.upload_url.lstrip("/"),
            head.encode() + data + f"\r\n--{mark}--\r\n".encode(),
            {"Content-Type": f"multipart/form-data; boundary={mark}"},
            method="PUT",
        )
        build_opener(ProxyHandler({})).open(put, timeout=60).close()
        self.states[label] = WidgetState(id=self.ids[label])
        files = self.states[label].file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(data), file_id=urls.file_id, file_urls=urls)
        self.run()
        del self.states[label]
        return time.perf_counter() - start

    def _receive(self) -> ForwardMsg:
        data = self.socket.recv(timeout=180)
        self.received += len(data)
        return ForwardMsg.FromString(data)
