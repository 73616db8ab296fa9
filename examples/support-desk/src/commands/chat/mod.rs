//! `support-desk chat`

mod keyboard;
mod pause_file;
mod screen;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use contract_runtime::{
    Cancellation, Proposal, ProposalState,
    agent::{Agent, End, Run, Start},
    approval::{ApprovalError, visible},
    provider::Conversation,
};
use screen::Screen;

use crate::{
    desk::{Desk, Storage, staff},
    model::ModelChoice,
    stop, tasks,
    terminal::say,
    tools::Session,
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Say only this, and exit [default: read a message from each line of standard input]
    message: Option<String>,
    /// The customer who is signed in
    #[arg(long, default_value = "user-a")]
    user: String,
    /// At a write, do not ask: save the run to this new file, and exit
    #[arg(long, value_name = "FILE")]
    pause_to: Option<PathBuf>,
    /// Take up a saved run after `approvals approve` or `deny`. If it pauses again, it is saved there again
    #[arg(long, value_name = "FILE", conflicts_with_all = ["message", "pause_to"])]
    resume: Option<PathBuf>,
    /// Wait for whole replies
    #[arg(long)]
    no_stream: bool,
    #[command(flatten)]
    model: ModelChoice,
}

struct Chat {
    desk: Desk,
    agent: Agent<Session>,
    session: Session,
    interrupt: Cancellation,
    /// Where a paused run goes. Without it, the person at the terminal decides.
    pause_file: Option<PathBuf>,
}

/// Talks with a model that has the desk's tools.
pub async fn run(args: Args, storage: &Storage) -> Result<()> {
    let model = args.model.connect()?;
    let paused =
        args.resume.as_deref().map(|file| pause_file::load(file, args.model.provider)).transpose()?;
    args.pause_to.as_deref().map(pause_file::check_free).transpose()?;
    ensure!(args.message.as_ref().is_none_or(|message| !message.trim().is_empty()), "the message is empty");

    let desk = Desk::open(storage).await?;
    let chat = Chat {
        agent: tasks::chat(model, desk.toolbox.clone()).stream(!args.no_stream).build()?,
        session: desk.session(&args.user),
        desk,
        interrupt: stop::on_signal()?,
        pause_file: args.pause_to.or(args.resume),
    };
    let ended = match (paused, args.message) {
        (Some(paused), _) => chat.once(chat.agent.resume(&chat.session, &paused)).await,
        (None, Some(message)) => chat.once(chat.agent.run(&chat.session, message)).await,
        (None, None) => chat.converse().await,
    };
    // A write that outlives its deadline may still record how it ended.
    chat.desk.approvals.shut_down().await;
    ended
}

impl Chat {
    async fn once(&self, start: Start<'_, Session, String>) -> Result<()> {
        let run = self.turn(start).await?;
        if !self.saved(&run)? {
            run.into_value()?;
        }
        Ok(())
    }

    /// A failed turn is reported and the chat goes on. The exit status is that of the last turn.
    async fn converse(&self) -> Result<()> {
        let (mut history, mut answered) = (Conversation::new(), true);
        while let Some(message) = keyboard::line("you> ", &self.interrupt).await? {
            if message.is_empty() {
                continue;
            }
            let run = self.turn(self.agent.run(&self.session, history.with_user(message))).await?;
            if self.saved(&run)? {
                return Ok(());
            }
            answered = run.value().is_some();
            match run.end() {
                End::Accepted { .. } => {}
                end @ (End::Uncertain | End::Cancelled) => bail!("{end}"),
                end => eprintln!("No answer: {end}."),
            }
            history = run.into_conversation();
        }
        ensure!(answered, "the last message got no answer");
        Ok(())
    }

    /// Runs until the model has answered, or until a pause that nobody here is to decide.
    async fn turn(&self, start: Start<'_, Session, String>) -> Result<Run> {
        let mut run = self.show(start).await?;
        while let Some(paused) = run.paused()
            && self.pause_file.is_none()
            && run.proposals().next().is_some()
        {
            for proposal in run.proposals() {
                self.decide(proposal).await?;
            }
            run = self.show(self.agent.resume(&self.session, paused)).await?;
        }
        Ok(run)
    }

    async fn show(&self, start: Start<'_, Session, String>) -> Result<Run> {
        let mut screen = Screen::default();
        let run = start.cancel_on(self.interrupt.clone()).on_event(|event| screen.show(event)).await;
        screen.finish()?;
        Ok(run)
    }

    async fn decide(&self, proposal: &Proposal) -> Result<()> {
        keyboard::discard_typed_ahead()?;
        say(format_args!("\nThis needs your approval:\n{}", proposal.preview()))?;
        for field in proposal.preview().fields().iter().filter(|field| field.is_secret()) {
            say(format_args!("The secret {} is {}", field.name(), field.reveal()))?;
        }
        approvals_cli::why_asked(proposal).map(say).transpose()?;
        let Some(answer) = keyboard::line("Approve? [y/N] ", &self.interrupt).await? else {
            // Nobody said no, so the audit trail must not say that somebody did.
            bail!("no answer was given, so nothing ran; proposal {} is still open", proposal.id());
        };
        let answer = answer.to_lowercase();

        let (approver, person) = (&self.desk.approver, &staff("manager"));
        let (id, digest) = (proposal.id(), proposal.digest());
        let decided = if matches!(answer.as_str(), "y" | "yes") {
            approver.approve(id, digest, person).await.map(drop)
        } else {
            match approver.deny(id, digest, person, "").await {
                // Someone else has said yes, and the no here must still hold.
                Err(ApprovalError::WrongState(ProposalState::Approved)) => {
                    approver.revoke(id, person, "").await
                }
                denied => denied,
            }
            .map(drop)
        };
        match decided {
            // It has expired or was decided elsewhere, as resuming will report.
            Ok(()) | Err(ApprovalError::WrongState(_)) => Ok(()),
            Err(ApprovalError::Waiting { .. }) => self.wait_for_others(proposal).await,
            Err(error) => Err(error.into()),
        }
    }

    async fn wait_for_others(&self, proposal: &Proposal) -> Result<()> {
        let id = proposal.id();
        say(format_args!("Waiting for another person: support-desk approvals approve {id} --as NAME"))?;
        tokio::select! {
            decided = self.desk.approvals.wait(id) => Ok(decided.map(drop)?),
            () = self.interrupt.cancelled() => bail!("nothing ran; proposal {id} is still open"),
        }
    }

    /// Saves the run if it is paused and there is a file for it.
    fn saved(&self, run: &Run) -> Result<bool> {
        let (Some(paused), Some(file)) = (run.paused(), &self.pause_file) else { return Ok(false) };
        pause_file::save(file, paused)?;
        for proposal in run.proposals() {
            say(format_args!(
                "\n{}\nTo allow it: support-desk approvals approve {}",
                proposal.preview(),
                proposal.id()
            ))?;
        }
        say(format_args!(
            "Paused. To go on, run `chat` with the same user and model and --resume {}",
            shown(file)
        ))?;
        Ok(true)
    }
}

fn shown(file: &Path) -> String {
    visible(&file.to_string_lossy())
}
