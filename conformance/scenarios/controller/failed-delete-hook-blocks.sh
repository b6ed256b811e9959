# A PreDelete hook that fails blocks the deletion with a DeletionError, and runs again once it is deleted.
# One that has succeeded does not run again, even with a generated name, after a crash and a commit.
source "$LAB_HOME/api-steps.sh"
{ cm a; hook first PreDelete | sed 's/name: first/generateName: first-/'; hook second PreDelete; } | put all.yaml
commit; app 'metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}'; sync
kubectl -n argocd delete application "$APP" --wait=false
first() { k get pods -o name | sed -n 's|pod/first|first|p'; }
like first first
finish "$(first)"; finish second Failed
is '["DeletionError"]' conditions
first=$(first)

"$LAB_HOME/engine" kill; k delete pod second; commit; "$LAB_HOME/engine" start
is Pending value pod second .status.phase
is "$first" first
is yes exists configmap a
finish second
is '' kubectl -n argocd get application "$APP" --ignore-not-found -o name
is no exists configmap a
