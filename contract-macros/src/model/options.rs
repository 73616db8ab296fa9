//! The options in `#[tool(..)]` and `#[tools(..)]`. Rules about one option alone are checked here.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    Error, Expr, Ident, Lit, LitStr, Path, Token,
    ext::IdentExt,
    parse::{ParseStream, Parser},
};

use crate::errors::{Errors, suggestion};

const OPTIONS: &[&str] = &[
    "read",
    "write",
    "adapt",
    "trusted",
    "name",
    "title",
    "description",
    "version",
    "rename_all",
    "timeout",
    "authorize",
    "validate",
    "preview",
    "target",
    "approval",
    "quota",
    "how_to_check",
    "crate",
];

const CASES: &[&str] = &[
    "lowercase",
    "UPPERCASE",
    "PascalCase",
    "camelCase",
    "snake_case",
    "SCREAMING_SNAKE_CASE",
    "kebab-case",
    "SCREAMING-KEBAB-CASE",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookKind {
    Authorize,
    Validate,
    Preview,
    Target,
    Approval,
    Quota,
    HowToCheck,
}

impl HookKind {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "authorize" => Self::Authorize,
            "validate" => Self::Validate,
            "preview" => Self::Preview,
            "target" => Self::Target,
            "approval" => Self::Approval,
            "quota" => Self::Quota,
            "how_to_check" => Self::HowToCheck,
            _ => return None,
        })
    }

    pub fn is_only_for_writes(self) -> bool {
        !matches!(self, Self::Authorize | Self::Validate)
    }
}

pub struct Hook {
    pub kind: HookKind,
    pub key: Ident,
    pub expr: Expr,
}

#[derive(Default)]
pub struct Options {
    /// Every known option that was written, even with a bad value.
    pub keys: Vec<Ident>,
    /// Whether something could not be read, and so may be an option that seems to be missing.
    pub incomplete: bool,
    pub effect: Option<(Effect, Ident)>,
    /// The options that take no value: `adapt` and `trusted`. One that was given a value is here too.
    pub flags: Vec<Ident>,
    /// The options that go to the runtime as they are: `name`, `title`, `description`, `version`, `timeout`.
    pub settings: Vec<(Ident, Expr)>,
    pub hooks: Vec<Hook>,
    pub rename_all: Option<LitStr>,
    runtime: Option<Path>,
}

impl Options {
    /// Reads as many options as it can, and reports the rest.
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let parser = |input: ParseStream| {
            while !input.is_empty() {
                if let Err(error) = options.parse_one(input) {
                    errors.push(error);
                    options.incomplete = true;
                    skip_to_next_option(input)?;
                }
            }
            Ok(())
        };
        // Syn also reports what is left of a group that failed, which would be the same mistake again.
        if let Err(error) = parser.parse2(tokens)
            && !options.incomplete
        {
            errors.push(error);
        }
        options
    }

    /// The path of `contract-runtime` in the user's crate.
    pub fn runtime(&self) -> TokenStream {
        self.runtime.as_ref().map_or_else(|| quote!(::contract_runtime), ToTokens::to_token_stream)
    }

    pub fn adapts(&self) -> bool {
        self.flags.iter().any(|flag| flag == "adapt")
    }

    pub fn setting(&self, name: &str) -> Option<&Expr> {
        self.settings.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    fn parse_one(&mut self, input: ParseStream) -> syn::Result<()> {
        let key = input.call(Ident::parse_any).map_err(|error| {
            Error::new(error.span(), "expected an option, such as `read` or `name = \"..\"`")
        })?;
        let name = key.to_string();
        if !OPTIONS.contains(&name.as_str()) {
            return Err(Error::new(
                key.span(),
                format!("unknown option `{name}`; {}", suggestion(&name, OPTIONS)),
            ));
        }
        if self.keys.contains(&key) {
            return Err(Error::new(key.span(), format!("`{name}` is given twice; keep one")));
        }
        self.keys.push(key.clone());

        match name.as_str() {
            "read" => self.set_effect(Effect::Read, key, input)?,
            "write" => self.set_effect(Effect::Write, key, input)?,
            "adapt" | "trusted" => self.set_flag(&key, input)?,
            _ if input.parse::<Option<Token![=]>>()?.is_none() || at_end_of_option(input) => {
                return Err(Error::new(key.span(), format!("`{name}` needs a value: `{name} = ..`")));
            }
            "crate" => self.set_runtime(input)?,
            _ => self.set_value(key, input.parse()?)?,
        }
        if !at_end_of_option(input) {
            return Err(input.error("expected `,` between options"));
        }
        input.parse::<Option<Token![,]>>().map(drop)
    }

    fn set_effect(&mut self, effect: Effect, key: Ident, input: ParseStream) -> syn::Result<()> {
        if input.peek(Token![=]) {
            return Err(Error::new(key.span(), format!("`{key}` takes no value; write `#[tool({key})]`")));
        }
        if self.effect.take().is_some() {
            let message = "a tool is `read` or `write`, not both; if it changes anything, keep `write`";
            return Err(Error::new(key.span(), message));
        }
        self.effect = Some((effect, key));
        Ok(())
    }

    fn set_flag(&mut self, key: &Ident, input: ParseStream) -> syn::Result<()> {
        // Even when it is miswritten, so that a map among the parameters is not a second error.
        self.flags.push(key.clone());
        if !at_end_of_option(input) && input.cursor().ident().is_none() {
            return Err(Error::new(
                key.span(),
                format!("`{key}` takes no value; write `{key}`, or leave it out"),
            ));
        }
        Ok(())
    }

    fn set_runtime(&mut self, input: ParseStream) -> syn::Result<()> {
        let Some(quoted) = input.parse::<Option<LitStr>>()? else {
            self.runtime = Some(input.call(Path::parse_mod_style)?);
            return Ok(());
        };
        // The stub that stands in for the tool needs the path too.
        self.runtime = quoted.parse().ok();
        Err(Error::new(quoted.span(), format!("the path takes no quotes: `crate = {}`", quoted.value())))
    }

    fn set_value(&mut self, key: Ident, expr: Expr) -> syn::Result<()> {
        let refuse = |message: &str| Err(Error::new_spanned(&expr, message));
        if let Some(kind) = HookKind::named(&key.to_string()) {
            if matches!(expr, Expr::Closure(_)) {
                return refuse(
                    "a hook is an expression, not a closure; it sees the parameters by their names",
                );
            }
            self.hooks.push(Hook { kind, key, expr });
            return Ok(());
        }
        match (key.to_string().as_str(), literal(&expr)) {
            ("rename_all", Some(Lit::Str(case))) if CASES.contains(&case.value().as_str()) => {
                self.rename_all = Some(case.clone());
            }
            ("rename_all", _) => {
                return refuse(&format!("`rename_all` is one of \"{}\"", CASES.join("\", \"")));
            }
            ("version", Some(Lit::Int(number))) => {
                let text = LitStr::new(number.base10_digits(), Span::call_site());
                self.settings.push((key, syn::parse_quote!(#text)));
            }
            ("version", Some(Lit::Str(_)))
            | ("name" | "title" | "description", None | Some(Lit::Str(_)))
            | ("timeout", None) => {
                self.settings.push((key, expr));
            }
            ("version", _) => return refuse("`version` is a string or an integer, such as `\"2.1\"` or `2`"),
            ("timeout", _) => return refuse("`timeout` is a `Duration`, such as `Duration::from_secs(30)`"),
            _ => return refuse(&format!("`{key}` is text; put it in double quotes")),
        }
        Ok(())
    }
}

/// The literal that `expr` is, even if it came through a `macro_rules!`.
pub fn literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Group(group) => literal(&group.expr),
        Expr::Lit(literal) => Some(&literal.lit),
        _ => None,
    }
}

fn at_end_of_option(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

/// A comma alone does not end an option: there are commas in `f::<A, B>()` too.
fn skip_to_next_option(input: ParseStream) -> syn::Result<()> {
    while !input.is_empty() {
        let after_comma = matches!(input.parse()?, TokenTree::Punct(mark) if mark.as_char() == ',');
        let next = input.cursor().ident();
        if after_comma && next.is_some_and(|(key, _)| OPTIONS.iter().any(|known| key == known)) {
            break;
        }
    }
    Ok(())
}
