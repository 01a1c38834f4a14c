"""Every use of Hermes's internals. Each is tested for, and looked up rather than imported where that can be done.

The shapes are those of 0.19, and of 0.22 and later where they differ.
"""

from .facts import Job, context_used, cost_so_far, job_started_by, pursues_goal, stored
from .folder import folder_of, worktree_of
from .lookup import abilities, known_hooks
from .prompts import (
    Applied,
    Means,
    Panel,
    answer_in,
    approval_means,
    approval_timeout,
    looks_masked,
    question_means,
    question_timeout,
    unmasked,
)
from .turns import Turn, current_context, in_review, is_side, is_subagent, logical_conversation
from .work import watch_classic, watch_shared

__all__ = [
    "Applied",
    "Job",
    "Means",
    "Panel",
    "Turn",
    "abilities",
    "answer_in",
    "approval_means",
    "approval_timeout",
    "context_used",
    "cost_so_far",
    "current_context",
    "folder_of",
    "in_review",
    "is_side",
    "is_subagent",
    "job_started_by",
    "known_hooks",
    "logical_conversation",
    "looks_masked",
    "pursues_goal",
    "question_means",
    "question_timeout",
    "stored",
    "unmasked",
    "watch_classic",
    "watch_shared",
    "worktree_of",
]
