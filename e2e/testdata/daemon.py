"""A stand-in with the shapes of the newest Hermes's daemon. It follows pluginHost, and hosts one conversation."""

import asyncio
import contextlib
import json
from types import SimpleNamespace as Thing

LOGICAL, ROUTE = "local-" + "0a" * 32, "agent:main:local:dm:1"
ref = Thing(session_id=LOGICAL)
variables = contextvars.ContextVar("variables", default={})


def module(name, **members):
    made = sys.modules[name] = types.ModuleType(name)
    vars(made).update(members)
    return made


def note(name, text=""):
    with open(name, "a") as file:
        print(text, file=file)


def turn(name, session=LOGICAL):
    side = session.startswith("bg_")
    variables.set({} if side else {"HERMES_SESSION_CHAT_ID": LOGICAL, "HERMES_SESSION_KEY": ROUTE})
    return begin(session, name, "tui", user_message="the prompt")


def end(name):
    fire("on_session_end", session_id=LOGICAL, turn_id=name, completed=True)
    current.get().closed = True
    variables.set({})


class Controls:
    """Only a snapshot tells the terminals that a prompt has its answer."""

    def __init__(self, name):
        self.name = name

    def snapshot(self, conversation, generation):
        note("snapshots", f"{self.name} {conversation == LOGICAL} {generation} {len(approvals._gateway_queues[ROUTE])}")


def live(name, route):
    return Thing(route=route, controls=Controls(name), event_stream=Thing(lock=threading.RLock()))


class SessionAuthority:
    sessions = {"other": live("other", "elsewhere"), LOGICAL: live("ours", ROUTE)}
    executing = {LOGICAL: 7}
    rows = []

    def _pending_rows(self, ref):
        return self.rows

    def _publish_pending(self, ref):
        pass

    def set_rows(self, *statuses):
        self.rows = [{"status": status} for status in statuses]
        self._publish_pending(ref)


def resolve_approval(route, choice, request_id):
    entry = approvals._gateway_queues[route].pop()
    entry.result = choice
    entry.event.set()
    return 1


def approve(name, command):
    entry = Thing(data={"command": command, "request_id": "r"}, event=threading.Event())
    approvals._gateway_queues[ROUTE].append(entry)
    given = {"turn_id": name, "command": command, "session_key": ROUTE, "surface": "gateway"}
    hooks["pre_approval_request"](**given)
    entry.event.wait()
    hooks["post_approval_response"](**given, choice=entry.result)


def lock_answer(name, question, answer, *, session_ok=lambda *_: False):
    request = requests._open.get(name)
    if request is None or not session_ok(request.session_id, None):
        return None
    request.locked[question] = answer
    requests._open.pop(name).event.set()
    return []


def for_display(text, *, prose):
    return text.replace("?", " ***?")


def ask(name, text):
    given = {"session_id": LOGICAL, "turn_id": name, "tool_name": "clarify", "tool_call_id": "c"}
    fire("pre_tool_call", **given, args={"questions": [{"question": text}]})
    text = for_display(text, prose=True)
    for conversation, method in ((LOGICAL, "sudo"), ("other", "clarify"), (LOGICAL, "clarify")):
        request = requests._open[conversation + method] = Thing(
            session_id=conversation, method=method, qids=("q0",), locked={}, event=threading.Event()
        )
        request.params = {"questions": [{"qid": "q0", "question": text}]} if method == "clarify" else {}
    request.event.wait()
    note("answer", f"{request.locked['q0']}, {len(requests._open)} left open")
    fire("post_tool_call", **given, result=json.dumps({"responses": [{"user_response": request.locked["q0"]}]}))


async def prepare_compress(authority, live, payload, prepared):
    await asyncio.to_thread(until, "summarized")
    raise LookupError("too short")


def admit(connection, ref, params, prefix):
    return None, None, params["text"], prefix + "_0a1b2c"


def answer_side_question(text, history, parent_agent=None, main_runtime=None):
    until("asked aside")


def set_title(holder, connection, conversation, title, *, source):
    return [] if source == "derived" else [conversation]


@contextlib.contextmanager
def open_reader(home, *, patience_s=None):
    if os.path.exists("locked"):
        raise OSError("locked")
    yield Thing(sessions=Thing(get=lambda _: Thing(title="Stored title", message_count=2)))


authority = SessionAuthority()
job = Thing(id="j", pid=None, pid_scope="sandbox", notify_on_complete=True, watcher_interval=5)
job._completion_event = threading.Event()
module("gateway.session_context", get_session_env=lambda name: variables.get().get(name, ""))
module("gateway.run", _gateway_runner_ref=lambda: [None, authority])  # A profile that is starting has none yet.
module("gateway.session_authorities", all_authorities=list)
module("gateway.session_authority", SessionAuthority=SessionAuthority)
module("agent.redact", redact_approval_display=for_display)
module("hermes_constants", get_hermes_home=os.getcwd)
module("persistence_assembly", open_persistence_reader=open_reader)
module("tools.process_registry", process_registry={"j": job})
approvals = module("tools.approval", _gateway_queues={ROUTE: []}, resolve_gateway_approval=resolve_approval)
requests = module("gateway.session_server_requests", _open={}, lock_answer=lock_answer)
compress = module("gateway.session_mutation_compress", prepare_compress=prepare_compress)
sides = module("gateway.session_tui_side", _admit=admit)
side_question = module("agent.side_question", answer_side_question=answer_side_question)
titles = module("persistence.sqlite.conversation._store.titles", _set_session_title_in_transaction=set_title)
