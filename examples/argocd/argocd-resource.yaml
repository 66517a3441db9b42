# health-check.lua for OpenShift GitOps and the Argo CD operator, which write argocd-cm themselves.
# Add this entry to the resourceHealthChecks of your own ArgoCD resource.
apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata:
  name: openshift-gitops
  namespace: openshift-gitops
spec:
  resourceHealthChecks:
    - group: operators.coreos.com
      kind: Subscription
      check: |
        -- The health of an OLM Subscription, from operators-installer.
        local os = require("os")

        local annotations = obj.metadata.annotations or {}
        local spec = obj.spec or {}
        local status = obj.status or {}
        local installed = status.installedCSV or ""

        local function health(verdict, message)
          return { status = verdict, message = message }
        end

        local function condition(kind)
          for _, each in ipairs(status.conditions or {}) do
            if each.type == kind then
              return each
            end
          end
          return {}
        end

        -- Argo CD has no string library, but UTC timestamps sort as text.
        local function status_is_older_than(seconds)
          local utc_now = os.time(os.date("!*t"))
          return (status.lastUpdated or "") < os.date("%Y-%m-%dT%H:%M:%SZ", utc_now - seconds)
        end

        -- A Subscription with a run has Jobs, and only they can tell a passing fault from a lasting one.
        local run = annotations["operators-installer/run"] or ""
        -- Only a check writes this mark. It is void once the values or the spec have changed.
        if annotations["operators-installer/drifted"] == run .. "/" .. (obj.metadata.generation or 0) then
          return health("Degraded", annotations["operators-installer/drift"] or "The operator has drifted from its pin.")
        end
        if run ~= "" and annotations["operators-installer/refused"] == run then
          return health("Degraded", annotations["operators-installer/refusal"] or "A Job gave up. See its log.")
        end
        if run ~= "" and spec.installPlanApproval == "Manual" then
          local pin = spec.startingCSV or ""
          if installed ~= "" and installed == pin then
            return health("Healthy", "At its pin, " .. pin .. ".")
          end
          local now = installed ~= "" and installed or "Nothing"
          return health("Progressing", now .. " is installed, and the pin is " .. pin .. ".")
        end

        -- Any other Subscription has only OLM's word.
        local plan = condition("InstallPlanFailed")
        if plan.status == "True" or status.state == "UpgradeFailed" then
          return health("Degraded", "The InstallPlan failed: " .. (plan.message or plan.reason or "see its status."))
        end

        -- OLM raises these for a moment while a catalog starts, or while a neighbour upgrades.
        local faults = { "ResolutionFailed", "CatalogSourcesUnhealthy" }
        -- This one can stay on after a later unpack has worked.
        if status.state ~= "AtLatestKnown" and status.state ~= "UpgradePending" then
          table.insert(faults, "BundleUnpackFailed")
        end
        for _, kind in ipairs(faults) do
          local fault = condition(kind)
          if fault.status == "True" then
            local verdict = status_is_older_than(120) and "Degraded" or "Progressing"
            return health(verdict, kind .. ": " .. (fault.message or fault.reason or "OLM gives no reason."))
          end
        end

        local offered = status.currentCSV or "An InstallPlan"
        local needs_approval = condition("InstallPlanPending").reason == "RequiresApproval"
        if installed == "" then
          return health("Progressing", needs_approval and offered .. " awaits approval." or "Nothing is installed yet.")
        end
        if status.state == "AtLatestKnown" then
          return health("Healthy", installed .. " is installed.")
        end
        -- An Automatic Subscription needs approval too when it has a Manual neighbour. Unless an approver looks after it,
        -- nobody chose that.
        if needs_approval then
          local is_meant = spec.installPlanApproval == "Manual" or annotations["operators-installer/approves"] ~= nil
          local verdict = is_meant and "Healthy" or "Progressing"
          return health(verdict, installed .. " is installed, and " .. offered .. " awaits approval.")
        end
        return health("Progressing", installed .. " is installed, and OLM is working on the Subscription.")
