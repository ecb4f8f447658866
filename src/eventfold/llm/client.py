"""Ask for JSON of a given shape, and keep the answers."""

from __future__ import annotations

import ipaddress
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec
import openai

from ..errors import EventfoldError, InputError, ModelError
from ..files import cached
from ..text import digest

T = TypeVar("T")
URL, KEY = "EVENTFOLD_LLM_URL", "EVENTFOLD_LLM_KEY"
#: The client library retries time-outs, 408, 409, 429 and 5xx, and waits as Retry-After says, up to two minutes.
_RETRIES, _TIMEOUT_SECONDS = 5, 600.0
_REPLY_TOKENS = 2000
_BOUNDS = ("maxItems", "maxLength")


class Question(NamedTuple):
    instruction: str
    text: str
    #: The JSON schema of the answer.
    shape: dict[str, Any]

    @property
    def messages(self) -> list[Any]:
        return [{"role": "system", "content": self.instruction}, {"role": "user", "content": self.text}]


class UnansweredError(EventfoldError):
    """The endpoint works, but gave no usable answer to this question."""


class TooLongError(UnansweredError):
    """The question or its answer does not fit. A shorter text may."""


def _unbounded(shape: Any) -> Any:
    return {k: _unbounded(v) for k, v in shape.items() if k not in _BOUNDS} if isinstance(shape, dict) else shape


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _checked(url: str | None, has_key: bool) -> str:
    if not url:
        raise InputError(f"no endpoint is named for the LLM. Give --llm-url or set {URL}, or use a pack with --model.")
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or parts.username or parts.query:
        raise InputError(f"the endpoint must look like https://HOST/v1, with no key in it. Put a key in {KEY}.")
    if has_key and parts.scheme == "http" and not _is_local(host):
        raise InputError(f"the key would go to {host} unencrypted. Use https, or unset {KEY}.")
    return url.rstrip("/")


class Client:
    """The key comes from `KEY` alone, so that one meant for another service is never sent here."""

    def __init__(self, model: str, url: str | None) -> None:
        self._key = os.environ.get(KEY, "").strip()
        self.model, self.url = model, _checked(url or os.environ.get(URL), bool(self._key))
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY} holds a character that no key has. Copy the key again.")
        tokens = os.environ.get("EVENTFOLD_LLM_REPLY_TOKENS", "")
        self._options: dict[str, Any] = {
            "temperature": 0, "max_completion_tokens": int(tokens) if tokens.isdecimal() else _REPLY_TOKENS,
        }  # fmt: skip
        self._bounded = True
        self._api = openai.OpenAI(
            base_url=self.url, api_key=self._key or "none", max_retries=_RETRIES, timeout=_TIMEOUT_SECONDS,
            default_headers={"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()},  # type: ignore[dict-item]
        )  # fmt: skip

    def _hidden(self, message: object) -> str:
        text = " ".join(str(message).split())
        return (text.replace(self._key, "[key]") if self._key else text)[:300]

    def _complete(self, question: Question) -> Any:
        options, bounded = dict(self._options), self._bounded
        shown = question.shape if bounded else _unbounded(question.shape)
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": shown}}
        try:
            return self._api.chat.completions.create(  # type: ignore[call-overload]
                model=self.model, messages=question.messages, response_format=shape, **options
            )
        except openai.BadRequestError as error:
            if error.param == "temperature" and "temperature" in options:  # Reasoning models take none.
                self._options.pop("temperature", None)
                return self._complete(question)
            if bounded and any(word in error.message for word in _BOUNDS):  # Several services refuse them.
                self._bounded = False
                return self._complete(question)
            if "context" in f"{error.code} {error.type} {error.message}":
                raise TooLongError("the text does not fit the model's context. Use a larger one.") from None
            if error.code in ("content_filter", "content_policy_violation"):
                raise UnansweredError("the endpoint's content filter refused it.") from None
            reason = f"refused the request ({self._hidden(error.message)}). It must support json_schema output."
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            reason = f"refused the key. Check {KEY}."
        except openai.NotFoundError:
            reason = f"has no such address or no model {self.model!r}. Check both; the address often ends in /v1."
        except (openai.APIError, ValueError) as error:
            reason = f"failed ({self._hidden(error)}). Run it again later; the answers so far are kept."
        # Not chained: the library's error holds the request, and so the key.
        raise ModelError(f"{self.url} {reason}")

    def _answer(self, question: Question, kind: type[T]) -> str:
        for _ in range(2):
            choices = getattr(self._complete(question), "choices", None)
            if choices is None:
                raise ModelError(f"{self.url} does not answer as a chat API does. The address often ends in /v1.")
            if choices and choices[0].finish_reason == "length":
                raise TooLongError("the reply was cut off. Raise EVENTFOLD_LLM_REPLY_TOKENS.")
            if choices and (choices[0].finish_reason == "content_filter" or choices[0].message.refusal):
                raise UnansweredError("the model refused it.")
            try:
                msgspec.json.decode(content := (choices and choices[0].message.content) or "", type=kind)
            except msgspec.DecodeError:
                continue
            return content
        raise UnansweredError(
            "the reply was twice empty or not the JSON asked for. Run it again, or use another model."
        )

    def ask(self, question: Question, kind: type[T]) -> T:
        """Only a whole and well-formed answer is kept, so any other is asked for again by the next run."""

        def build(folder: Path) -> None:
            (folder / "answer.json").write_text(self._answer(question, kind), encoding="utf-8")

        folder = cached(f"llm/{digest(self.url, self.model, *question, length=32)}", build)
        return msgspec.json.decode((folder / "answer.json").read_bytes(), type=kind)
